//! What a compiled kernel uses, and the interface of whatever predicts it.

use super::{Driver, Figure, RegisterFile};
use clscope_compiler::source::Span;

/// The resources of one kernel, as a vendor's compiler built it or is expected to.
#[derive(Clone, Debug, PartialEq)]
pub struct Usage {
    /// 32-bit registers for each work-item, at most [`Conditions::register_budget`].
    pub vector_registers: Figure,
    /// Registers for each wave, special ones included, where the device has them.
    pub scalar_registers: Option<Figure>,
    /// Private memory for each work-item that is not in registers, spills included.
    pub scratch_bytes: Option<Figure>,
    pub spill_bytes: Option<Figure>,
    /// The static local memory that a vendor's compiler allocated, which need not be what the source declares.
    pub local_bytes: Option<Figure>,
    /// The bytes of the local variables that survive optimisation, by our estimate.
    pub live_local_bytes: Option<u64>,
    pub scratch_variables: Vec<ScratchVariable>,
    /// The live registers through the kernel, in any order. Several entries may be on one line.
    pub pressure: Vec<Pressure>,
}

/// A private variable that stays in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScratchVariable {
    pub name: String,
    pub bytes: u64,
    pub span: Span,
    /// An access that keeps it out of registers, such as one with a computed index, or [`Span::NONE`].
    pub cause: Span,
}

/// The registers that are live at one place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pressure {
    pub span: Span,
    pub vector: u64,
    pub scalar: u64,
}

/// All that a prediction may depend on, beside the kernel.
#[derive(Clone, Debug)]
pub struct Conditions<'a> {
    pub driver: Driver,
    /// Such as `gfx906` or `sm_86`.
    pub architecture: Option<&'a str>,
    /// As seen at `sub_group_size`.
    pub registers: &'a RegisterFile,
    pub sub_group_size: u64,
    /// The largest work-group that the kernel is compiled for.
    pub largest_group: u64,
    /// The most vector registers that the compiler may take before it spills.
    pub register_budget: u64,
    /// The most vector registers that the compiler can take without lowering occupancy. It is within the budget.
    pub register_goal: u64,
    /// The option string of `clBuildProgram`.
    pub build_options: &'a str,
}

/// Predicts one kernel's usage. One estimator serves every device, so it should do device-independent work once, and
/// not before the first call: devices without a register file never ask.
pub trait Estimator {
    /// `None` if no prediction is possible, as for a kernel that recurses.
    fn estimate(&self, conditions: &Conditions) -> Option<Usage>;

    /// The widest sub-group that Intel's compiler would try on this architecture, if more than registers limit it.
    fn widest_sub_group(&self, architecture: &str) -> Option<u64>;

    /// The size, in instructions, of the optimised kernel, or 0 if no estimate has been asked for yet.
    fn optimized_size(&self) -> usize {
        0
    }
}

impl Usage {
    /// The usage of a kernel of which only this is known.
    pub fn of_registers(vector_registers: Figure) -> Self {
        Self {
            vector_registers,
            scalar_registers: None,
            scratch_bytes: None,
            spill_bytes: None,
            local_bytes: None,
            live_local_bytes: None,
            scratch_variables: Vec::new(),
            pressure: Vec::new(),
        }
    }
}
