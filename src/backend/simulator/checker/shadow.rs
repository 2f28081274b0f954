//! Which bits of private and local memory are undefined, and why. All of global memory is defined.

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

/// Each list has an entry for each byte of the private store, and of the local store.
pub struct ShadowMemory {
    bits: [Vec<u8>; 2],
    origins: [Vec<Origin>; 2],
}

impl ShadowMemory {
    pub fn new(memory: &Memory) -> Result<Self, Failure> {
        let (size, purpose) = (|store: usize| memory.stores[store].len() as u64, "checking its variables");
        Ok(Self {
            bits: [filled(0, size(PRIVATE), purpose)?, filled(0, size(LOCAL), purpose)?],
            origins: [filled(0, size(PRIVATE), purpose)?, filled(0, size(LOCAL), purpose)?],
        })
    }

    /// Makes these bytes of a private or local store unwritten.
    pub fn forget(&mut self, store: usize, bytes: Range<usize>) {
        self.bits[store][bytes.clone()].fill(u8::MAX);
        self.origins[store][bytes].fill(UNWRITTEN);
    }

    #[inline(always)]
    pub fn define(&mut self, store: usize, bytes: Range<usize>) {
        if let Some(bits) = self.bits.get_mut(store) {
            bits[bytes].fill(0);
        }
    }

    /// The first of these bytes that has an undefined bit.
    pub fn first_undefined(&self, store: usize, bytes: Range<usize>) -> Option<usize> {
        let bits = self.bits.get(store)?;
        bytes.into_iter().find(|&at| bits[at] != 0)
    }

    /// The shadow of a value of up to 8 bytes.
    #[inline(always)]
    pub fn get(&self, store: usize, bytes: Range<usize>) -> Shadow {
        let bits = self.bits.get(store).map_or(0, |bits| read_bits(&bits[bytes.clone()]));
        let origin = if bits == 0 { 0 } else { self.origins[store][bytes.start + bits.trailing_zeros() as usize / 8] };
        Shadow { bits, origin }
    }

    pub fn set(&mut self, store: usize, bytes: Range<usize>, shadow: Shadow) {
        write_bits(&mut self.bits[store][bytes.clone()], shadow.bits);
        self.origins[store][bytes].fill(shadow.origin);
    }

    /// Copies shadows between targets that are each private or local.
    pub fn copy(&mut self, from: &Target, to: &Target, size: usize) {
        fn copy<T: Copy>(stores: &mut [Vec<T>; 2], from: &Target, to: &Target, size: usize) {
            match stores.get_disjoint_mut([from.store, to.store]) {
                Ok([source, store]) => store[to.at..][..size].copy_from_slice(&source[from.at..][..size]),
                Err(_) => stores[to.store].copy_within(from.at..from.at + size, to.at),
            }
        }
        copy(&mut self.bits, from, to, size);
        copy(&mut self.origins, from, to, size);
    }
}
