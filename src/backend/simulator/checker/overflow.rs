//! The accesses for which the [history](super::history) has no room, in a kernel that needs them.
//!
//! The history keeps two unordered accesses to each byte. That is enough while only work-group barriers order accesses,
//! since a barrier orders all earlier accesses or none. An acquire, a sub-group barrier or an atomic's scope can cover
//! those two and leave out a third, so a kernel with any of these keeps the rest here.

use rustc_hash::FxHashMap;

use super::cells::{Record, Run};
use super::history::Role;

const WORD_BYTES: usize = 4;

/// Accesses to the same bytes of a word, by lanes that are equal steps apart.
struct Entry {
    /// A bit for each byte of the word.
    bytes: u8,
    records: Run,
}

/// Part of one word of a store.
#[derive(Clone, Copy)]
pub struct Bytes {
    pub store: usize,
    pub start: usize,
    pub length: usize,
}

impl Bytes {
    fn word(self) -> (usize, usize) {
        (self.store, self.start / WORD_BYTES)
    }

    fn mask(self) -> u8 {
        ((1 << self.length) - 1) << (self.start % WORD_BYTES)
    }
}

/// The overflow of either local or global memory.
#[derive(Default)]
pub struct Overflow {
    entries: FxHashMap<((usize, usize), Role), Vec<Entry>>,
    entry_count: usize,
}

impl Overflow {
    /// The host memory that it takes, allowing for lists that are half full.
    pub fn size_in_bytes(&self) -> usize {
        let slot = size_of::<(((usize, usize), Role), Vec<Entry>)>();
        self.entries.capacity() * slot + 2 * self.entry_count * size_of::<Entry>()
    }

    pub fn add(&mut self, bytes: Bytes, role: Role, record: Record) {
        let entries = self.entries.entry((bytes.word(), role)).or_insert_with(|| Vec::with_capacity(1));
        if !entries.last_mut().is_some_and(|last| last.bytes == bytes.mask() && last.records.append(record)) {
            entries.push(Entry { bytes: bytes.mask(), records: Run::of(0, record) });
            self.entry_count += 1;
        }
    }

    /// The accesses in one role that touched any of `bytes`.
    pub fn runs(&self, bytes: Bytes, role: Role) -> impl Iterator<Item = &Run> {
        let entries = self.entries.get(&(bytes.word(), role)).into_iter().flatten();
        entries.filter(move |entry| entry.bytes & bytes.mask() != 0).map(|entry| &entry.records)
    }

    pub fn forget(&mut self, bytes: Bytes, role: Role) {
        if let Some(entries) = self.entries.get_mut(&(bytes.word(), role)) {
            self.entry_count -= entries.len();
            entries.retain_mut(|entry| {
                entry.bytes &= !bytes.mask();
                entry.bytes != 0
            });
            self.entry_count += entries.len();
        }
    }
}
