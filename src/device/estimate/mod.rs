//! Predicts the registers that a vendor's compiler gives a kernel, by doing roughly what that compiler does:
//!
//! 1. [`optimized`] inlines, folds and unrolls, by the rules in `unrolling`.
//! 2. `select` turns the IR into `code`: machine operations, called *nodes*, on virtual registers. `classes` says which
//!    register file a value needs, `arrays` which private arrays stay in registers, and `costs` what an operation such
//!    as `sin` needs while it runs.
//! 3. `code_motion` hoists nodes out of loops and sinks them into branches.
//! 4. `liveness` counts the registers that are live at each node, and `latency` the further ones that a scheduler would
//!    like. Each count is one [`Term`] of the `tally`.
//! 5. A [`Calibration`], fitted to one compiler and target, weighs the terms. The estimate is the largest sum at any
//!    node.
//!
//! After the first step, the work is linear in the kernel's size, apart from walks up its nested blocks.

mod arrays;
mod calibration;
mod classes;
mod code;
mod code_motion;
mod costs;
mod demand;
mod latency;
mod linear;
mod liveness;
mod local_variables;
mod select;
mod tally;
mod unrolling;

use std::cell::OnceCell;

use self::calibration::UNCHECKED_UNCERTAINTY;
pub use self::calibration::{Calibration, Formula};
pub use self::demand::{Demand, Indexing};
pub use self::linear::LinearForms;
pub use self::tally::{Point, Term};
use super::usage::{Conditions, Estimator, Usage};
use super::{Driver, Profile};
use clscope_compiler::ir::Module;
use clscope_compiler::options::BuildOptions;
use clscope_compiler::passes::{Facts, Inlining, clean_up_passes, optimize_for_analysis};

/// The goal where registers do not decide occupancy: what Intel's widest sub-group leaves each work-item.
const DEFAULT_GOAL: u64 = 32;

pub struct KernelEstimator<'a> {
    module: &'a Module,
    kernel: usize,
    optimized: OnceCell<Option<Module>>,
    /// By [`Indexing`].
    demands: [OnceCell<Demand>; 2],
}

impl<'a> KernelEstimator<'a> {
    pub fn new(module: &'a Module, kernel: usize) -> Self {
        Self { module, kernel, optimized: OnceCell::new(), demands: Default::default() }
    }
}

impl Estimator for KernelEstimator<'_> {
    fn estimate(&self, conditions: &Conditions) -> Option<Usage> {
        let module = self.optimized.get_or_init(|| optimized(self.module, self.kernel)).as_ref()?;
        let indexing = Indexing::of(conditions.driver);
        let demand = self.demands[indexing as usize].get_or_init(|| Demand::of(module, indexing));
        let (calibration, uncertainty) = Calibration::nearest(conditions);
        let is_unoptimized = BuildOptions::parse(conditions.build_options).is_ok_and(|options| options.opt_disable);
        // No constants are fitted to the compilers of CUDA and HIP.
        let is_unfitted = is_unoptimized || module.kernels[0].cuda.is_some();
        Some(demand.usage(
            calibration,
            if is_unfitted { uncertainty * UNCHECKED_UNCERTAINTY } else { uncertainty },
            conditions,
        ))
    }

    fn optimized_size(&self) -> usize {
        let functions = self.optimized.get().into_iter().flatten().flat_map(|module| &module.functions);
        functions.map(|function| function.body.size()).sum()
    }
}

impl Indexing {
    pub fn of(driver: Driver) -> Self {
        if matches!(driver, Driver::Nvidia | Driver::Apple) { Indexing::Memory } else { Indexing::Registers }
    }
}

/// One kernel once it is inlined and its short loops are unrolled. Unlike [`optimized`], it is still fit to run.
pub fn unrolled(module: &Module, kernel: usize) -> Option<Module> {
    Some(optimize_for_analysis(module, kernel, Inlining::Eager, Some(unrolling::FULL))?.finish())
}

/// One kernel as it would reach a back end. `None` if it recurses or is too large.
pub fn optimized(module: &Module, kernel: usize) -> Option<Module> {
    let mut module = optimize_for_analysis(module, kernel, Inlining::Eager, Some(unrolling::FULL))?;
    let facts = Facts { local_size: module.kernels[0].required_work_group_size };
    module.for_each_function(|function| {
        if function.run("unroll_in_part", unrolling::unroll_in_part) {
            clean_up_passes(function, facts);
        }
    });
    let mut module = module.finish();
    // Loads of constant data are folded by now, and each kernel of a report would keep its own copy.
    module.globals.iter_mut().flat_map(|global| &mut global.initializer).for_each(|bytes| *bytes = Vec::new());
    Some(module)
}

/// The most vector registers that a work-item can have at full occupancy.
pub fn register_goal(profile: &Profile, sub_group_size: u64) -> u64 {
    let goal = || {
        let registers = profile.registers_at(sub_group_size)?;
        let share = registers.file?.checked_div(profile.unit.as_ref()?.waves_per_simd)?;
        Some(share - share.checked_rem(registers.granule)?)
    };
    goal().unwrap_or(DEFAULT_GOAL)
}
