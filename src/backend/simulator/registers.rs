//! The register file: for each register, a row with a value for each work-item.

use std::cell::Cell;

use super::lanes::Lane;
use super::program::Register;
use crate::Failure;
use crate::allocation::filled;

pub struct Registers<T> {
    cells: Vec<Cell<T>>,
    width: usize,
}

impl<T: Copy + Default> Registers<T> {
    pub fn new(count: u32, width: u32) -> Result<Self, Failure> {
        let cells = filled(Cell::default(), u64::from(count) * u64::from(width), "the work-group's values")?;
        Ok(Self { cells, width: width as usize })
    }

    #[inline(always)]
    pub fn row(&self, register: Register) -> &[Cell<T>] {
        &self.cells[register as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn get(&self, register: Register, lane: Lane) -> T {
        self.cells[register as usize * self.width + usize::from(lane)].get()
    }

    #[inline(always)]
    pub fn set(&self, register: Register, lane: Lane, value: T) {
        self.cells[register as usize * self.width + usize::from(lane)].set(value);
    }

    pub fn all(&self) -> &[Cell<T>] {
        &self.cells
    }

    pub fn fill(&self, register: Register, value: T) {
        self.row(register).iter().for_each(|cell| cell.set(value));
    }

    /// Whether a register has the same value in all of `lanes`, as most conditions do.
    pub fn is_uniform(&self, register: Register, lanes: &[Lane]) -> bool
    where
        T: PartialEq,
    {
        let row = self.row(register);
        lanes.iter().all(|&lane| row[usize::from(lane)] == row[usize::from(lanes[0])])
    }

    /// Sets `to` in each of `lanes` to a function of the lane.
    #[inline(always)]
    pub fn generate(&self, lanes: &[Lane], to: Register, mut value: impl FnMut(Lane) -> T) {
        let row = self.row(to);
        for &lane in lanes {
            row[usize::from(lane)].set(value(lane));
        }
    }

    /// Sets `to` in each of `lanes` to a function of two registers.
    #[inline(always)]
    pub fn combine(&self, lanes: &[Lane], to: Register, [a, b]: [Register; 2], function: impl Fn(T, T) -> T) {
        let (to, a, b) = (self.row(to), self.row(a), self.row(b));
        for lane in lanes.iter().map(|&lane| usize::from(lane)) {
            to[lane].set(function(a[lane].get(), b[lane].get()));
        }
    }
}
