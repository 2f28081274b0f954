//! Host code as the machine runs it: one list of steps on registers.
//!
//! 1. `optimize` inlines small functions, and turns variables into values, apart from what `preserve` marks.
//! 2. `select` chooses the steps for each instruction, and `usage` finds the instructions that are then left over.
//! 3. `translate` gives the values registers, and turns regions into jumps, which `assembler` lays out.

mod assembler;
mod optimize;
mod preserve;
mod select;
mod translate;
mod usage;

use std::rc::Rc;
use std::sync::Arc;

pub use self::optimize::optimize;
pub use self::translate::translate;
use clscope::compiler::ir::{Op, Type};
use clscope::compiler::source::Span;

/// The primitive behind `alloca`.
const GROW_STACK: &str = "__clscope_grow_stack";

/// Holds a value's bits, zero-extended. Register 0 is always zero.
pub type Register = u16;

/// What a step does, in terms of its fields. `a`, `b` and `c` name registers. So does `x`, where the comment has `[x]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// `a = b`
    Move,
    /// `a = b & bits`, where `x` and `y` are the halves of `bits`.
    AndBits,
    XorBits,
    /// `a = b ? c : [x]`
    Select,

    // `a = b OP c`, on integers.
    Add,
    Subtract,
    Multiply,
    /// `a = b * c + [x]`
    MultiplyAdd,
    SignedDivide,
    SignedRemainder,
    UnsignedDivide,
    UnsignedRemainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    Equal,
    NotEqual,
    SignedLess,
    SignedLessOrEqual,
    Less,
    LessOrEqual,

    // Likewise on floats and doubles. A product is rounded before it is added.
    AddFloat,
    SubtractFloat,
    MultiplyFloat,
    MultiplyAddFloat,
    DivideFloat,
    EqualFloat,
    NotEqualFloat,
    LessFloat,
    LessOrEqualFloat,
    AddDouble,
    SubtractDouble,
    MultiplyDouble,
    MultiplyAddDouble,
    DivideDouble,
    EqualDouble,
    NotEqualDouble,
    LessDouble,
    LessOrEqualDouble,
    /// `a = FUNCTIONS[y](b, c)`, with the table of `libc::math`.
    MathFloat,
    MathDouble,

    // `a = b`, converted. An integer result has `y` unused bits.
    SignExtend,
    SignedToFloat,
    SignedToDouble,
    UnsignedToFloat,
    UnsignedToDouble,
    FloatToDouble,
    DoubleToFloat,
    /// `x` is an `IntegerConversion`.
    FloatToInteger,
    DoubleToInteger,

    /// `a = b + c * x + y`, where `c` and `y` have signs. Loads and stores of `a` use the same address.
    Address,
    Load1,
    Load2,
    Load4,
    Load8,
    /// `a = evaluations[y](b, c, [x])`, for the rare operations.
    Evaluate,
    /// `a = primitives[x](lists[y..][..b])`
    Primitive,
    /// `a` becomes the address of a new block for `variables[x]`.
    BeginVariable,
    /// `a` becomes the address of `b` more bytes of the stack, which last until the function returns.
    GrowStack,

    // Those from here on do not simply write `a`.
    Store1,
    Store2,
    Store4,
    Store8,
    /// `x` bytes, from `c` to `b`.
    Copy,
    /// `x` bytes at `b`.
    Zero,
    /// Frees the blocks of the last `x` variables that have begun.
    EndVariables,

    /// Goes to step `y`. The next six do so if `b OP c`.
    Jump,
    JumpIfEqual,
    JumpIfNotEqual,
    JumpIfSignedLess,
    JumpIfSignedLessOrEqual,
    JumpIfLess,
    JumpIfLessOrEqual,
    /// Goes to where `switches[x]` has `b`, or else to step `y`.
    Switch,
    /// Calls `functions[x]` with `lists[y..][..b]`. Its results go to the registers from `a` on.
    Call,
    /// Returns `lists[y..][..b]`.
    Return,
    /// The end of a function that should have returned.
    Unreachable,
}

/// Which of x86's conversions from a float a step imitates, since programs rely on their results out of range.
#[derive(Clone, Copy)]
pub enum IntegerConversion {
    Signed32,
    Signed64,
    Unsigned64,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    /// 64 less the width of the integer operands, or of an address's index.
    pub unused_bits: u8,
    pub a: Register,
    pub b: Register,
    pub c: Register,
    pub x: u32,
    pub y: u32,
}

impl Step {
    pub fn new(action: Action) -> Self {
        Self { action, unused_bits: 0, a: 0, b: 0, c: 0, x: 0, y: 0 }
    }

    pub fn with_bits(action: Action, bits: u64) -> Self {
        Self { x: bits as u32, y: (bits >> 32) as u32, ..Self::new(action) }
    }

    pub fn writes_a(&self) -> bool {
        (self.action as u8) < Action::Store1 as u8
    }

    /// Whether `y` is a step to go to.
    pub fn jumps(&self) -> bool {
        (Action::Jump as u8..=Action::Switch as u8).contains(&(self.action as u8))
    }
}

/// What a step came from.
#[derive(Clone, Copy)]
pub struct Source {
    /// None in the library's code.
    pub span: Span,
    /// For a load, whether its value matters, rather than being only copied.
    pub is_used: bool,
}

/// A call fills the first registers with `constants`, then `stack_offsets` as addresses, then the arguments.
#[derive(Default)]
pub struct Function {
    pub entry: usize,
    pub constants: Vec<u64>,
    pub stack_offsets: Vec<u64>,
    pub stack_bytes: u64,
    pub register_count: usize,
}

/// A local variable that has a block of its own.
pub struct Variable {
    pub name: Rc<str>,
    pub size: u64,
    pub span: Span,
}

pub struct Evaluation {
    pub op: Op,
    pub operand_count: usize,
    pub operand_type: Type,
    pub result_type: Type,
}

#[derive(Default)]
pub struct Code {
    pub steps: Vec<Step>,
    /// By step.
    pub sources: Vec<Source>,
    /// Numbered as in the IR.
    pub functions: Vec<Function>,
    pub lists: Vec<Register>,
    /// Each has values and their steps, in order of value.
    pub switches: Vec<Vec<(u64, u32)>>,
    pub evaluations: Vec<Evaluation>,
    pub variables: Vec<Variable>,
    /// The functions that the headers declare and Rust implements, by name.
    pub primitives: Vec<Arc<str>>,
}

impl Code {
    /// The registers that a call, a primitive or a return passes.
    pub fn list(&self, step: &Step) -> &[Register] {
        &self.lists[step.y as usize..][..step.b.into()]
    }
}
