//! The race detector's shadow memory: for each byte of local and global memory, the accesses that a new one could race
//! with.
//!
//! A store is cut into pages of 4 KiB. A page has a *cell* for each word, or for each byte or half-word once an access
//! covers only part of a word. It gets a *plane*, with a record for each cell, the first time that an access in some
//! [`Role`] touches it. So the history grows with what a kernel touches, and not with the size of its buffers.

use super::cells::{Cells, Record};
use clscope_compiler::ir::MemoryScope;

pub const PAGE_BYTES: usize = 4096;
const WORD_SHIFT: u32 = 2;
/// Tables are quicker than runs, so new planes start as tables until the history has this many bytes.
const ROOM_FOR_TABLES: usize = 32 << 20;
/// Tables are turned into runs each time that the planes have grown by this much.
const PACKING_INTERVAL: usize = 128 << 20;

/// A kind of access. Two accesses in one role, such as two reads, need not race, so a page has up to two planes for a
/// role. The second holds an access that is not ordered with the first. Whichever of the two work-items writes next, it
/// meets the other's record.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Role {
    pub only_reads: bool,
    pub class: AccessClass,
}

impl Role {
    pub const PLAIN_WRITE: Role = Role { only_reads: false, class: AccessClass::Plain };

    /// Whether two accesses in these roles can race at all.
    #[inline(always)]
    pub fn conflicts_with(self, other: Role) -> bool {
        let both_are_atomic = self.class == AccessClass::Atomic && other.class == AccessClass::Atomic;
        !(self.only_reads && other.only_reads || both_are_atomic)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AccessClass {
    Plain,
    Atomic,
    /// An atomic whose scope leaves out some of the work-items that can reach the memory.
    NarrowAtomic(MemoryScope),
    AsyncCopy,
}

pub struct Plane {
    pub role: Role,
    pub is_second: bool,
    /// Whether it has been turned from a table into runs. That is tried only once, since a plane that is still being
    /// written would soon be a table again.
    was_packed: bool,
    pub cells: Cells,
}

pub struct Page {
    /// The logarithm of the bytes that one cell covers.
    shift: u32,
    /// In the order of their roles, so writes come first.
    pub planes: Vec<Plane>,
}

/// The bytes that all planes take, or `usize::MAX` once an allocation has failed.
#[derive(Default)]
pub struct Usage(pub usize);

impl Usage {
    /// Applies `change`, which gives `None` if it fails to allocate, and counts the bytes that it adds or frees.
    fn change(&mut self, cells: &mut Cells, change: impl FnOnce(&mut Cells) -> Option<()>) {
        let before = cells.bytes();
        match change(cells) {
            Some(()) if self.0 < usize::MAX => self.0 = self.0 - before + cells.bytes(),
            _ => self.0 = usize::MAX,
        }
    }
}

impl Page {
    pub fn cell_bytes(&self) -> usize {
        1 << self.shift
    }

    #[inline(always)]
    pub fn set(&mut self, plane: usize, cell: usize, record: Record, usage: &mut Usage) {
        match &mut self.planes[plane].cells {
            Cells::Table(records) => records[cell] = record,
            cells => usage.change(cells, |cells| cells.set(cell, record, PAGE_BYTES >> self.shift)),
        }
    }

    /// Adds an empty plane, and returns its index.
    #[cold]
    pub fn add_plane(&mut self, role: Role, is_second: bool, usage: &mut Usage) -> usize {
        let mut cells = Cells::Runs(Vec::new());
        if usage.0 < ROOM_FOR_TABLES {
            usage.change(&mut cells, |cells| cells.to_table(PAGE_BYTES >> self.shift, 0).map(|table| *cells = table));
        }
        let index = self.planes.partition_point(|plane| (plane.role, plane.is_second) < (role, is_second));
        self.planes.reserve_exact(1);
        self.planes.insert(index, Plane { role, is_second, was_packed: false, cells });
        index
    }

    /// Splits the page's cells into ones of `1 << shift` bytes.
    #[cold]
    fn refine(&mut self, shift: u32, usage: &mut Usage) {
        let split = self.shift - shift;
        for plane in &mut self.planes {
            usage.change(&mut plane.cells, |cells| {
                let finer = match cells {
                    Cells::Runs(_) => Some(cells.to_runs(split)),
                    Cells::Table(_) => cells.to_table(PAGE_BYTES >> shift, split),
                };
                *cells = Cells::Runs(Vec::new());
                finer.map(|finer| *cells = finer)
            });
        }
        self.shift = shift;
    }
}

pub struct History {
    /// By store.
    pub pages: Vec<Vec<Page>>,
    pub usage: Usage,
    next_packing: usize,
}

impl History {
    pub fn new(stores: &[Vec<u8>]) -> Self {
        let page = |_| Page { shift: WORD_SHIFT, planes: Vec::new() };
        let pages = stores.iter().map(|store| (0..store.len().div_ceil(PAGE_BYTES)).map(page).collect()).collect();
        Self { pages, usage: Usage::default(), next_packing: PACKING_INTERVAL }
    }

    /// Calls `visitor` for each cell of a range of bytes, with the cell's page, its index there and its offset in the
    /// store. Cells are first split as needed to cover the range exactly.
    #[inline(always)]
    pub fn visit(
        &mut self,
        store: usize,
        start: usize,
        bytes: usize,
        mut visitor: impl FnMut(&mut Page, usize, usize, &mut Usage),
    ) {
        let (mut at, alignment) = (start, (start | bytes).trailing_zeros());
        while at < start + bytes {
            let page = &mut self.pages[store][at / PAGE_BYTES];
            if alignment < page.shift {
                page.refine(alignment, &mut self.usage);
            }
            let shift = page.shift;
            visitor(page, (at % PAGE_BYTES) >> shift, at, &mut self.usage);
            at += 1 << shift;
        }
    }

    pub fn pack_if_grown(&mut self) {
        if self.usage.0 < self.next_packing {
            return;
        }
        for plane in self.pages.iter_mut().flatten().flat_map(|page| &mut page.planes) {
            if matches!(plane.cells, Cells::Table(_)) && !std::mem::replace(&mut plane.was_packed, true) {
                let runs = plane.cells.to_runs(0);
                if runs.bytes() < plane.cells.bytes() {
                    self.usage.change(&mut plane.cells, |cells| {
                        *cells = runs;
                        Some(())
                    });
                }
            }
        }
        self.next_packing = self.usage.0.saturating_add(PACKING_INTERVAL);
    }
}
