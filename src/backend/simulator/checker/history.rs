//! The last accesses to each piece of a store, kept compactly.
//!
//! A page gets room for a kind of record at its first use, and has one record for each word until an access covers only
//! a part of one. So a buffer that is only written by words costs twice its size, and one that many work-items read and write by
//! bytes 24 times.

use crate::backend::simulator::lanes::Lane;

const PAGE_BYTES: usize = 4096;
const WORD_SHIFT: u32 = 2;

/// One access. The default is none.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Record {
    /// Counts barriers and groups, from 1.
    pub time: u32,
    pub lane: Lane,
    /// An index into the race detector's table of accesses.
    pub access: u16,
}

/// Accesses in one role can follow each other without a race, so each role has two records. The second is not ordered
/// with the first, and whatever either work-item does next still meets the other's.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Read,
    Write,
    AtomicWrite,
}

#[derive(Clone)]
pub struct Page {
    /// The logarithm of the bytes that one record covers.
    shift: u32,
    records: [[Vec<Record>; 2]; 3],
}

impl Page {
    #[inline(always)]
    pub fn get(&self, role: Role, cell: usize) -> [Record; 2] {
        let [first, second] = &self.records[role as usize];
        [first.get(cell).copied().unwrap_or_default(), second.get(cell).copied().unwrap_or_default()]
    }

    #[inline(always)]
    pub fn set(&mut self, role: Role, is_second: bool, cell: usize, record: Record) {
        let records = &mut self.records[role as usize][usize::from(is_second)];
        if records.is_empty() {
            *records = vec![Record::default(); PAGE_BYTES >> self.shift];
        }
        records[cell] = record;
    }

    #[cold]
    fn refine(&mut self, shift: u32) {
        let copies = 1 << (self.shift - shift);
        for records in self.records.as_flattened_mut() {
            *records = records.iter().flat_map(|&record| std::iter::repeat_n(record, copies)).collect();
        }
        self.shift = shift;
    }
}

pub struct History {
    pages: Vec<Page>,
}

impl History {
    pub fn new(bytes: usize) -> Self {
        Self { pages: vec![Page { shift: WORD_SHIFT, records: Default::default() }; bytes.div_ceil(PAGE_BYTES)] }
    }

    /// Visits the cells that cover exactly these bytes, each with the position of its first byte.
    #[inline(always)]
    pub fn visit(&mut self, start: usize, bytes: usize, mut visitor: impl FnMut(&mut Page, usize, usize)) {
        let (mut at, alignment) = (start, (start | bytes).trailing_zeros());
        while at < start + bytes {
            let page = &mut self.pages[at / PAGE_BYTES];
            if alignment < page.shift {
                page.refine(alignment);
            }
            let shift = page.shift;
            visitor(page, (at % PAGE_BYTES) >> shift, at);
            at += 1 << shift;
        }
    }
}
