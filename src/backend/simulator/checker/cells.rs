//! Stores one record for each cell of a page, either in a plain table or run-length encoded.
//!
//! Neighbouring work-items mostly touch neighbouring cells, as in `out[get_global_id(0)] = x`, so a few runs describe a
//! whole page. Runs also keep a page that is barely touched small.

use crate::allocation::filled;
use crate::simulator::lanes::Lane;

/// Runs are slower to search and to change, so a page becomes a table once its runs are shorter than this on average.
const CELLS_PER_RUN: usize = 16;

/// One work-item's access to a cell. The default stands for no access.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Record {
    /// The [`Clock`](super::clock::Clock)'s time, which starts at 1.
    pub time: u32,
    pub lane: Lane,
    /// An index into the race detector's table of accesses.
    pub access: u16,
}

/// Consecutive cells whose records differ only in their lanes, by equal steps.
#[derive(Clone, Copy)]
pub struct Run {
    first: Record,
    start: u16,
    length: u16,
    step: Lane,
}

impl Run {
    /// A run of one record.
    pub fn of(cell: usize, record: Record) -> Self {
        Self { first: record, start: cell as u16, length: 1, step: 0 }
    }

    pub fn time(&self) -> u32 {
        self.first.time
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        (self.start.into()..self.end()).map(|cell| self.record(cell))
    }

    /// Adds the record at the end if it continues the run, and tells whether it did.
    pub fn append(&mut self, record: Record) -> bool {
        self.length < u16::MAX && self.extend(self.end(), record)
    }

    fn end(&self) -> usize {
        usize::from(self.start + self.length)
    }

    fn record(&self, cell: usize) -> Record {
        let lane = self.first.lane.wrapping_add(self.step.wrapping_mul(cell as u16 - self.start));
        Record { lane, ..self.first }
    }

    /// Takes the record in if it continues the run.
    fn extend(&mut self, cell: usize, record: Record) -> bool {
        let step = if self.length == 1 { record.lane.wrapping_sub(self.first.lane) } else { self.step };
        let longer = Run { step, length: self.length + 1, ..*self };
        let continues = cell == self.end() && longer.record(cell) == record;
        if continues {
            *self = longer;
        }
        continues
    }
}

pub enum Cells {
    /// Ordered by their first cells.
    Runs(Vec<Run>),
    Table(Vec<Record>),
}

impl Cells {
    pub fn bytes(&self) -> usize {
        match self {
            Cells::Runs(runs) => runs.capacity() * size_of::<Run>(),
            Cells::Table(records) => size_of_val(&records[..]),
        }
    }

    #[inline(always)]
    pub fn get(&self, cell: usize) -> Record {
        match self {
            Cells::Table(records) => records[cell],
            Cells::Runs(runs) => {
                let run = runs.get(position(runs, cell)).filter(|run| usize::from(run.start) <= cell);
                run.map_or_else(Record::default, |run| run.record(cell))
            }
        }
    }

    /// Sets one of the page's `count` cells. `None` if the host has no memory for that.
    pub fn set(&mut self, cell: usize, record: Record, count: usize) -> Option<()> {
        if let Cells::Runs(runs) = self {
            if runs.len() <= count / CELLS_PER_RUN && put(runs, cell, record) {
                return Some(());
            }
            *self = self.to_table(count, 0)?;
        }
        if let Cells::Table(records) = self {
            records[cell] = record;
        }
        Some(())
    }

    /// The same records as a table of `count` cells, with each old cell split into `1 << split` new ones.
    pub fn to_table(&self, count: usize, split: u32) -> Option<Cells> {
        let mut records = filled(Record::default(), count as u64, "checking").ok()?;
        self.for_each(|cell, record| records[cell << split..(cell + 1) << split].fill(record));
        Some(Cells::Table(records))
    }

    /// The same records as runs, with each old cell split into `1 << split` new ones.
    pub fn to_runs(&self, split: u32) -> Cells {
        let mut runs = Vec::new();
        self.for_each(|cell, record| {
            for part in cell << split..(cell + 1) << split {
                put(&mut runs, part, record);
            }
        });
        runs.shrink_to_fit();
        Cells::Runs(runs)
    }

    /// Visits the cells that have a record, in order.
    fn for_each(&self, mut visit: impl FnMut(usize, Record)) {
        match self {
            Cells::Table(records) => {
                records.iter().enumerate().filter(|(_, it)| it.time != 0).for_each(|(cell, &it)| visit(cell, it));
            }
            Cells::Runs(runs) => {
                for run in runs {
                    (run.start.into()..run.end()).for_each(|cell| visit(cell, run.record(cell)));
                }
            }
        }
    }
}

/// The first run that ends after the cell.
#[inline(always)]
fn position(runs: &[Run], cell: usize) -> usize {
    match runs.last() {
        Some(last) if cell < last.end() => runs.partition_point(|run| run.end() <= cell),
        _ => runs.len(),
    }
}

/// Sets a cell's record, and returns false where that would split a run.
fn put(runs: &mut Vec<Run>, cell: usize, record: Record) -> bool {
    let index = position(runs, cell);
    if let Some(run) = runs.get_mut(index).filter(|run| usize::from(run.start) <= cell) {
        if run.length == 1 {
            run.first = record;
        }
        return run.record(cell) == record;
    }
    if !runs[..index].last_mut().is_some_and(|run| run.extend(cell, record)) {
        runs.insert(index, Run::of(cell, record));
    }
    true
}
