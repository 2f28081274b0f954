//! Predicts the registers that a vendor's compiler gives a kernel, by doing roughly what that compiler does:
//!
//! 1. [`unrolled`] inlines, folds and unrolls in full, by the rules in `unrolling`. All devices share this step.
//! 2. `select` turns the IR into `code`: machine operations, called *nodes*, on virtual registers, as the device's
//!    `backend` would. `classes` says which register file a value needs, `memories` which accesses can overlap,
//!    `arrays` which private arrays stay in registers, and `costs` what an operation such as `sin` needs while it runs.
//! 3. `code_motion` hoists nodes out of loops and sinks them into branches.
//! 4. `schedule` reorders each basic block to hide latency, with the registers that cost no occupancy.
//! 5. `liveness` counts the registers that are live at each node. Each count is one [`Term`] of the `tally`.
//! 6. A [`Calibration`], fitted to one compiler and target, weighs the terms. The estimate follows from their peak.
//!
//! `intel` has the further rules by which Intel's compiler chooses a sub-group size. After the first step, the work is
//! linear in the kernel's size, apart from walks up its nested blocks.

mod arrays;
mod backend;
mod calibration;
mod classes;
mod code;
mod code_motion;
mod costs;
mod counter;
mod demand;
mod intel;
mod linear;
mod liveness;
mod local_variables;
mod memories;
mod schedule;
mod select;
mod tally;
mod unrolling;

use std::borrow::Cow;
use std::cell::OnceCell;

pub use self::backend::Backend;
pub use self::calibration::{Calibration, Formula, Points};
pub use self::demand::Demand;
pub use self::linear::{Linear, LinearForms};
pub use self::tally::{Point, Term};
use super::usage::{Conditions, Estimator, Usage};
use clscope_compiler::ir::Module;
use clscope_compiler::passes::{Inlining, optimize_for_analysis};

pub struct KernelEstimator<'a> {
    module: &'a Module,
    kernel: usize,
    unrolled: OnceCell<Option<Cow<'a, Module>>>,
}

impl<'a> KernelEstimator<'a> {
    pub fn new(module: &'a Module, kernel: usize) -> Self {
        Self { module, kernel, unrolled: OnceCell::new() }
    }

    /// For a caller that has the result of [`unrolled`] already.
    pub fn of_unrolled(module: &'a Module) -> Self {
        Self { module, kernel: 0, unrolled: Some(Cow::Borrowed(module)).into() }
    }

    fn unrolled(&self) -> Option<&Module> {
        let make = || {
            let mut module = unrolled(self.module, self.kernel)?;
            // Loads of constant data are folded by now, and each kernel of a report would keep its own copy.
            module.globals.iter_mut().flat_map(|global| &mut global.initializer).for_each(|bytes| *bytes = Vec::new());
            Some(Cow::Owned(module))
        };
        self.unrolled.get_or_init(make).as_deref()
    }
}

impl Estimator for KernelEstimator<'_> {
    fn estimate(&self, conditions: &Conditions) -> Option<Usage> {
        let demand = Demand::of(self.unrolled()?, conditions);
        Some(demand.usage(Calibration::of(demand.backend.target), conditions))
    }

    fn widest_sub_group(&self, architecture: &str) -> Option<u64> {
        intel::widest_sub_group(self.unrolled()?, architecture)
    }

    fn optimized_size(&self) -> usize {
        let functions = self.unrolled.get().into_iter().flatten().flat_map(|module| &module.functions);
        functions.map(|function| function.body.size()).sum()
    }
}

/// One kernel as it would reach a back end, and still fit to run. `None` if it recurses or is too large.
pub fn unrolled(module: &Module, kernel: usize) -> Option<Module> {
    Some(optimize_for_analysis(module, kernel, Inlining::Eager, Some(unrolling::FULL))?.finish())
}
