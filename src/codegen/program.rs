//! A kernel as a flat list of steps on registers. The machine can pause between any two steps.
//!
//! A step runs for all active lanes. Control flow parks the other lanes in numbered *wait sets* until their turn comes.
//! `if (c) { A } else { B }` becomes:
//!
//! ```text
//!   Branch c    lanes where c is false go to set 1
//!   A
//!   Wait 0      the active lanes go to set 0
//!   Resume 1
//!   B
//!   Wait 0
//!   Resume 0    all lanes are active again
//! ```

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use clscope_compiler::ir::{self, Jump, Module, Op, Type};
use clscope_compiler::source::Span;

/// The number of a register, which holds 64 bits for each work-item of the group.
pub type Register = u32;
pub type RegisterList = SmallVec<[Register; 4]>;
/// The number of a set of lanes that wait to be resumed.
pub type WaitSet = u32;
/// An index into [`Program::steps`].
pub type StepIndex = u32;

pub struct Program {
    pub module: Module,
    /// By function, how it has become `steps`.
    pub frames: Vec<Frame>,
    pub steps: Vec<Step>,
    pub entry: StepIndex,
    /// The first registers hold these throughout.
    pub constants: Vec<Constant>,
    pub parameters: RegisterList,
    /// The variables that stay in memory. Without recursion, each needs only one copy per work-item.
    pub variables: Vec<Variable>,
    pub register_count: u32,
    pub wait_set_count: u32,
}

/// A function that has been lowered.
#[derive(Clone, Default)]
pub struct Frame {
    pub entry: StepIndex,
    pub parameters: RegisterList,
    pub results: RegisterList,
    pub variables: Range<u32>,
    /// One past the last register that the function or its callees use.
    pub top: Register,
    /// By value.
    pub registers: Vec<Register>,
    pub destinations: FxHashMap<Jump, Destination>,
    /// For each instruction, a region before its contents, the first of its steps.
    pub first_steps: Vec<StepIndex>,
}

/// Where a jump takes its lanes and its values.
#[derive(Clone)]
pub struct Destination {
    pub wait_set: WaitSet,
    pub registers: RegisterList,
}

pub struct Variable {
    pub declaration: ir::Variable,
    /// The constant register that holds its address.
    pub register: Register,
    /// Whether its address is stored, returned or passed on, and so may outlive it.
    pub escapes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LifetimeEvent {
    Begins,
    Ends,
    /// A `goto` has led into the variable's block, or within it.
    Resumes,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constant {
    Bits(u64),
    /// The address of one of the module's globals.
    Global(usize),
    /// The address of one of [`Program::variables`].
    Variable(usize),
}

pub struct Step {
    pub action: Action,
    pub operands: RegisterList,
    pub results: RegisterList,
    /// The type of the last operand. For a store, that is the type of the stored components.
    pub operand_type: Type,
    pub result_type: Type,
    pub is_result_used: bool,
    /// Whether it only computes, or moves values or lanes.
    pub is_plain: bool,
    pub span: Span,
    /// The step to skip to if this one leaves no lane active: the next that can resume some.
    pub when_idle: StepIndex,
}

pub enum Action {
    /// Any operation but a region or a call.
    Operation(Op),
    /// Copies each operand to its result in turn, for the active lanes alone.
    Move,
    /// An `if` or a `switch`. Lanes bound for its first block stay active. Each later block has a wait set, numbered
    /// from `first_wait_set`.
    Branch { op: Op, first_wait_set: WaitSet },
    /// Moves all active lanes to a wait set.
    Wait(WaitSet),
    /// Makes the lanes of a wait set active.
    Resume(WaitSet),
    /// Ends a loop's body. The lanes in the wait set, if any, go round again from `start`.
    Repeat { wait_set: WaitSet, start: StepIndex },
    /// `variables` are the callee's, as indices into [`Program::variables`].
    Call { entry: StepIndex, variables: Range<u32> },
    /// Ends a function. The step's results are the registers that hold the function's results.
    Return { variables: Range<u32> },
    /// Tells the checker about the lifetime of one of [`Program::variables`].
    Lifetime { variable: u32, event: LifetimeEvent },
}
