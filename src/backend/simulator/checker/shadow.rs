//! Which bits of memory are undefined, and why. A buffer is all defined, unless it comes with marks of unwritten bytes.

use std::ops::Range;

use super::origins::{Origin, UNWRITTEN};
use crate::Failure;
use crate::allocation::filled;
use crate::simulator::memory::{LOCAL, Memory, PRIVATE, Target, read_bits, write_bits};

/// The undefined bits of a value. The origin means nothing if there are none.
#[derive(Clone, Copy, Default)]
pub struct Shadow {
    pub bits: u64,
    pub origin: Origin,
}

impl Shadow {
    pub fn is_defined(self) -> bool {
        self.bits == 0
    }

    /// The bits of both, blamed on the later origin.
    pub fn or(self, other: Shadow) -> Shadow {
        let blames_other = self.is_defined() || !other.is_defined() && other.origin > self.origin;
        Shadow { bits: self.bits | other.bits, origin: if blames_other { other.origin } else { self.origin } }
    }

    /// All of `mask`, if any bit is undefined.
    pub fn spread(self, mask: u64) -> Shadow {
        Shadow { bits: if self.is_defined() { 0 } else { mask }, ..self }
    }
}

/// Each list has an entry for each byte of a store.
pub struct ShadowMemory {
    /// By store. Empty for one that is all defined.
    bits: Vec<Vec<u8>>,
    /// Of the private and the local store. What is undefined in a buffer has never been written.
    origins: [Vec<Origin>; 2],
}

impl ShadowMemory {
    pub fn new(memory: &Memory) -> Result<Self, Failure> {
        let (size, purpose) = (|store: usize| memory.stores[store].len() as u64, "checking its variables");
        Ok(Self {
            bits: vec![filled(0, size(PRIVATE), purpose)?, filled(0, size(LOCAL), purpose)?],
            origins: [filled(0, size(PRIVATE), purpose)?, filled(0, size(LOCAL), purpose)?],
        })
    }

    pub fn swap_bits(&mut self, store: usize, bits: &mut Vec<u8>) {
        self.bits.resize_with(self.bits.len().max(store + 1), Vec::new);
        std::mem::swap(&mut self.bits[store], bits);
    }

    /// Whether any of the store may be undefined.
    #[inline(always)]
    pub fn follows(&self, store: usize) -> bool {
        self.bits.get(store).is_some_and(|bits| !bits.is_empty())
    }

    /// Makes these bytes of a private or local store unwritten.
    pub fn forget(&mut self, store: usize, bytes: Range<usize>) {
        self.bits[store][bytes.clone()].fill(u8::MAX);
        self.origins[store][bytes].fill(UNWRITTEN);
    }

    #[inline(always)]
    pub fn define(&mut self, store: usize, bytes: Range<usize>) {
        if self.follows(store) {
            // A call of `fill` costs more than a word's store.
            match &mut self.bits[store][bytes] {
                word @ [_, _, _, _] => write_bits(word, 0),
                bits => bits.fill(0),
            }
        }
    }

    /// Whether `bytes` are defined at each of these targets, which are all in one store.
    pub fn are_defined(&self, store: usize, targets: &[Target], bytes: usize) -> bool {
        let Some(bits) = self.bits.get(store).filter(|bits| !bits.is_empty()) else { return true };
        if bytes == 4 {
            return targets.iter().all(|target| read_bits(&bits[target.at..target.at + 4]) == 0);
        }
        let mut last = None;
        let mut different = targets.iter().filter(|target| last.replace(target.at) != Some(target.at));
        different.all(|target| bits[target.at..][..bytes].iter().all(|&byte| byte == 0))
    }

    /// The first of these bytes that has an undefined bit.
    pub fn first_undefined(&self, store: usize, bytes: Range<usize>) -> Option<usize> {
        let bits = self.bits.get(store).filter(|bits| !bits.is_empty())?;
        bytes.into_iter().find(|&at| bits[at] != 0)
    }

    /// The shadow of a value of up to 8 bytes.
    #[inline(always)]
    pub fn get(&self, store: usize, bytes: Range<usize>) -> Shadow {
        let bits = if self.follows(store) { read_bits(&self.bits[store][bytes.clone()]) } else { 0 };
        let origin = match self.origins.get(store) {
            _ if bits == 0 => 0,
            Some(origins) => origins[bytes.start + bits.trailing_zeros() as usize / 8],
            None => UNWRITTEN,
        };
        Shadow { bits, origin }
    }

    pub fn set(&mut self, store: usize, bytes: Range<usize>, shadow: Shadow) {
        write_bits(&mut self.bits[store][bytes.clone()], shadow.bits);
        self.origins[store][bytes].fill(shadow.origin);
    }

    /// Copies shadows to a target that is private or local.
    pub fn copy(&mut self, from: &Target, to: &Target, size: usize) {
        fn copy<T: Copy>(stores: &mut [Vec<T>], from: &Target, to: &Target, size: usize) {
            match stores.get_disjoint_mut([from.store, to.store]) {
                Ok([source, store]) => store[to.at..][..size].copy_from_slice(&source[from.at..][..size]),
                Err(_) => stores[to.store].copy_within(from.at..from.at + size, to.at),
            }
        }
        copy(&mut self.bits, from, to, size);
        match from.store {
            ..=LOCAL => copy(&mut self.origins, from, to, size),
            _ => self.origins[to.store][to.at..][..size].fill(UNWRITTEN),
        }
    }
}
