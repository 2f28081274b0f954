//! A kernel as a flat list of steps on registers, which can be left and resumed between any two.
//!
//! Control flow moves lanes between the active set and numbered rooms, where they wait to be resumed.

use std::ops::Range;

use smallvec::SmallVec;

use clscope_compiler::ir::{self, Module, Op, Type};
use clscope_compiler::source::Span;

/// Holds 64 bits for each work-item of the group.
pub type Register = u32;
pub type RegisterList = SmallVec<[Register; 4]>;
pub type Room = u32;
/// An index into [`Program::steps`].
pub type Address = u32;

pub struct Program {
    /// For its globals and its one kernel. The functions' bodies have become steps.
    pub module: Module,
    pub steps: Vec<Step>,
    pub entry: Address,
    /// The first registers hold these throughout.
    pub constants: Vec<Constant>,
    pub parameters: RegisterList,
    /// The variables that stay in memory. Without recursion, each needs only one copy per work-item.
    pub variables: Vec<Variable>,
    pub register_count: u32,
    pub room_count: u32,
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
    /// The type of the last operand, which for a store is that of the lanes.
    pub operand_type: Type,
    pub result_type: Type,
    pub is_result_used: bool,
    pub span: Span,
    /// Where to go on if no lane is active after this step: the next step that can bring some back.
    pub when_idle: Address,
}

pub enum Action {
    /// Any operation but a region or a call.
    Operation(Op),
    /// Copies each operand to its result in turn, for the active lanes alone.
    Move,
    /// An `if` or a `switch`. Lanes bound for its first block stay active; the rest wait in a room for each block.
    Branch { op: Op, second_room: Room },
    /// All active lanes go to wait in a room.
    Wait(Room),
    /// The lanes in a room become the active ones.
    Resume(Room),
    /// Ends a loop's body: the lanes in the room, if any, go round again.
    Repeat { room: Room, start: Address },
    /// `variables` are the callee's, as indices into [`Program::variables`].
    Call { entry: Address, variables: Range<u32> },
    /// Its results are the registers that hold the function's.
    Return { variables: Range<u32> },
    /// One of [`Program::variables`] starts or ends its life.
    Lifetime { variable: u32, event: LifetimeEvent },
}
