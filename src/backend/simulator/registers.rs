//! The register file: for each register, a row with a value for each work-item.

use std::cell::Cell;

use super::lanes::{Lane, contiguous};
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
        let Some(first) = lanes.first().map(|&lane| row[usize::from(lane)].get()) else { return true };
        match contiguous(lanes) {
            Some(range) => row[range].iter().all(|cell| cell.get() == first),
            None => lanes.iter().all(|&lane| row[usize::from(lane)].get() == first),
        }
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
        let Some(range) = contiguous(lanes) else {
            return lanes
                .iter()
                .map(|&lane| usize::from(lane))
                .for_each(|at| to[at].set(function(a[at].get(), b[at].get())));
        };
        for ((to, a), b) in to[range.clone()].iter().zip(&a[range.clone()]).zip(&b[range]) {
            to.set(function(a.get(), b.get()));
        }
    }

    /// Sets `to` to one value in each of `lanes`.
    pub fn set_all(&self, lanes: &[Lane], to: Register, value: T) {
        match contiguous(lanes) {
            Some(range) => self.row(to)[range].iter().for_each(|cell| cell.set(value)),
            None => self.generate(lanes, to, |_| value),
        }
    }

    /// Folds the values of a register in `lanes`.
    #[inline(always)]
    pub fn fold<R>(&self, lanes: &[Lane], register: Register, first: R, fold: impl Fn(R, T) -> R) -> R {
        let row = self.row(register);
        match contiguous(lanes) {
            Some(range) => row[range].iter().map(Cell::get).fold(first, fold),
            None => lanes.iter().map(|&lane| row[usize::from(lane)].get()).fold(first, fold),
        }
    }
}
