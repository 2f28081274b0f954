//! The typed tree: the checker's output, and lowering's only input.
//!
//! Every conversion is explicit, each operator is the IR operation that its types call for, and scalar operations on
//! constants are already folded. Expressions live in one arena, so that a long chain drops without recursion.

use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;
use std::sync::Arc;

use super::types::{Qualified, TypeId, Types};
use crate::builtins::Signature;
use crate::diagnostic::Edit;
use crate::ir::{BinaryOp, Builder, Comparison, Conversion, InlineHint, Printf, UnaryOp, UnrollHint, Value, Values};
use crate::pages::Pages;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

/// A `goto` or `case` label, numbered within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LabelId(pub u32);

/// One translation unit.
pub struct Program<'a> {
    pub types: Types<'a>,
    pub expressions: Pages<Expr>,
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    /// The functions that have a body, in the order of the bodies.
    pub definitions: Vec<FunctionId>,
    pub relaxed_math: bool,
    pub needs_rounded_divide_sqrt: bool,
    /// Empty unless the device's doubles are software.
    pub double_arithmetic: Vec<DoubleArithmetic>,
}

/// An expression that is computed in `double` only because of its constants, such as `(float)(x * 0.1)`.
pub struct DoubleArithmetic {
    pub first_constant: Span,
    /// The spans of its operations, which their instructions keep.
    pub operations: Vec<Span>,
    /// What makes each constant a float, unless one of them cannot be.
    pub edits: Option<Vec<Edit>>,
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The bits of the type, and below them one for `has_effects`.
    packed: u32,
}

// Dense code has an expression for each byte of its source.
#[cfg(target_pointer_width = "32")]
const _: () = assert!(size_of::<Expr>() == 32);

impl Expr {
    pub fn new(kind: ExprKind, ty: Qualified, span: Span, has_effects: bool) -> Self {
        Self { kind, span, packed: ty.to_bits() << 1 | u32::from(has_effects) }
    }

    /// Only a place has qualifiers.
    pub fn ty(&self) -> Qualified {
        Qualified::from_bits(self.packed >> 1)
    }

    #[inline(always)]
    pub fn type_id(&self) -> TypeId {
        Qualified::from_bits(self.packed >> 1).ty
    }

    pub fn has_effects(&self) -> bool {
        self.packed & 1 != 0
    }
}

/// A *place* is an expression that names memory: an lvalue, or a member of a struct value such as `f().x`. It is only
/// ever an operand of another place, `Load`, `Address`, `Assign` or `Update`.
///
/// A struct or union value is represented by the address of its bytes, so whatever uses one must copy it at once.
pub enum ExprKind {
    /// Replaces an expression whose error has been reported. A program that has one is not lowered.
    Error,
    /// A scalar's bits, zero-extended, or a null pointer.
    Constant(u64),

    /// A place. String literals and static compound literals are variables too.
    Variable(VariableId),
    /// A place, filled each time it is evaluated.
    CompoundLiteral(VariableId, Box<Initializer>),
    /// A place.
    Dereference(ExprId),
    /// A place: the field at a byte offset within a struct or union, which may be a place or a value.
    Member(ExprId, u32),
    /// A place: an array, which is a place, and a signed index.
    Element(ExprId, ExprId),
    /// Components of a vector, as many as the type has. A place if the vector is.
    Swizzle(ExprId, Box<Components>),
    /// A vector and an `int` that picks a component. A place if the vector is.
    Component(ExprId, ExprId),

    Load(ExprId),
    Address(ExprId),
    /// A place and a value, which is also the result.
    Assign(ExprId, ExprId),
    /// `+=`, `++` and the like. Stores `value`, within which `Bound(place)` is the place's old value.
    Update {
        place: ExprId,
        value: ExprId,
        gives_old_value: bool,
    },
    /// Evaluates the first operand once, then gives the second, which uses that value as `Bound(first)`.
    Let(ExprId, ExprId),
    /// A value that an enclosing `Let` or `Update` has already computed.
    Bound(ExprId),

    /// The same bits with another type. If that type is `void`, the value is discarded.
    Retype(ExprId),
    /// On each lane.
    Convert(Conversion, ExprId),
    /// `as_type`.
    Reinterpret(ExprId),
    /// A scalar in every lane.
    Splat(ExprId),
    /// A vector literal: the lanes of its parts, concatenated.
    Vector(Rc<[ExprId]>),
    /// On each lane.
    Unary(UnaryOp, ExprId),
    Binary(Operator, ExprId, ExprId),
    /// A `bool`, and two arms of which one is evaluated.
    Conditional([ExprId; 3]),
    /// An integer vector whose top bits choose between the lanes of two others.
    Select([ExprId; 3]),
    Call(Rc<Callee>, Rc<[ExprId]>),
    /// A statement expression, and the value that it ends with.
    Statements(Rc<Vec<Statement>>, Option<ExprId>),
}

/// Lane numbers. One that the vector lacks, as in `.hi` of three components, reads as undefined and ignores writes.
pub type Components = [u8; 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// On each lane.
    Arithmetic(BinaryOp),
    /// `FAdd` or `FSub` where `FP_CONTRACT` lets it fuse with an operand that is a product.
    Contractible(BinaryOp),
    /// Gives a `bool`, or 0 and -1 in each lane of a vector.
    Compare {
        comparison: Comparison,
        swapped: bool,
    },
    /// On `bool`s, evaluating the second only if it matters.
    And,
    Or,
    Comma,
    /// A pointer and a signed index.
    Offset {
        stride: u32,
    },
    /// In bytes.
    PointerDifference,
}

#[derive(Clone)]
pub enum Callee {
    Function(FunctionId),
    Builtin(Arc<Signature>),
    Printf(Arc<Printf>),
    /// Something that can be inspected but not run, such as inline assembly. The text describes it.
    Opaque(&'static str),
    /// Something that a dialect lowers for itself, from the values of the arguments.
    Emitted(Emitter),
}

pub type Emitter = Rc<dyn Fn(&mut Builder, &[Value]) -> Values>;

/// The values to store in an object, in order, each with its byte offset.
#[derive(Clone, Default)]
pub struct Initializer {
    pub values: Vec<(u32, ExprId)>,
    /// Whether some bytes get no value, and so must be zeroed.
    pub has_gaps: bool,
}

pub enum Statement {
    Expression(ExprId),
    /// Starts the life of an automatic variable.
    Declare(VariableId, Option<Initializer>),
    Block(Vec<Statement>),
    /// `if`, each `else if`, and the `else`. Conditions are `bool`s.
    If(Vec<Arm>, Option<Box<Statement>>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Label(LabelId),
    Case(LabelId),
    Goto(LabelId),
    Break,
    Continue,
    Return(Option<ExprId>, Span),
    /// Goes to the innermost handler, or else leaves the function, which says so in one more result.
    Throw,
    /// A body and its handler.
    Try(Box<[Statement; 2]>),
    /// Runs if an exception leaves the statements that follow it.
    OnThrow(ExprId),
    /// In a build for the debugger, where this one of the statements in its table begins.
    Mark(u32),
}

pub struct Arm {
    pub condition: ExprId,
    pub body: Statement,
    pub span: Span,
}

pub struct Loop {
    pub condition: Option<ExprId>,
    /// False for `do`.
    pub tests_first: bool,
    pub body: Statement,
    pub step: Option<ExprId>,
    pub unroll: UnrollHint,
    pub exits: LoopExits,
    pub span: Span,
}

#[derive(Clone, Copy, Default)]
pub struct LoopExits {
    pub has_break: bool,
    pub has_continue: bool,
}

pub struct Switch {
    /// 32 or 64 bits wide.
    pub selector: ExprId,
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
    pub body: Vec<Statement>,
    /// Whether a label is within one of the body's statements, as in Duff's device.
    pub has_nested_labels: bool,
    pub span: Span,
}

/// The selector's values from `first` to `last`, as bits. The two are equal except in a range, `case 1 ... 5`.
pub struct Case {
    pub first: u64,
    pub last: u64,
    pub label: LabelId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Automatic,
    /// Lasts for the program or, in `local` memory, for the work-group.
    Static,
    /// Declared `extern`, and so far not defined.
    External,
}

pub struct Variable<'a> {
    /// Empty for a literal.
    pub name: &'a str,
    pub ty: Qualified,
    /// From the `aligned` attribute.
    pub align: Option<u32>,
    pub span: Span,
    pub storage: Storage,
    /// Whether other translation units can name it.
    pub is_exported: bool,
    /// What a static variable starts with, or an automatic array whose initialiser is constant.
    pub data: Option<Box<Data>>,
    /// The bits of a read-only scalar whose initialiser is constant.
    pub value: Option<u64>,
    /// How many expressions may write it or take its address. Each use adds one, which is taken back if the use
    /// turns out to be a read.
    pub non_read_uses: i32,
}

/// The first bytes of an object, after which it is zero.
#[derive(Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// For each pointer in the object: its offset here, the variable that it points into, and its offset there.
    pub pointers: Vec<(u32, VariableId, i64)>,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub ty: Qualified,
    pub span: Span,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub span: Span,
    pub result: TypeId,
    pub parameters: Vec<Parameter<'a>>,
    pub inline: InlineHint,
    pub is_exported: bool,
    pub is_inline: bool,
    pub is_overloadable: bool,
    pub is_kernel: bool,
    /// From the `noreturn` attribute.
    pub never_returns: bool,
    /// Whether an exception can leave it for a handler.
    pub may_throw: bool,
    pub attributes: KernelAttributes,
    /// The built-in that this redeclares, which is called unless the program defines the function.
    pub builtin: Option<Arc<Signature>>,
    pub body: Option<Body>,
}

#[derive(Clone, Default)]
pub struct KernelAttributes {
    /// Each as it was written.
    pub spellings: Vec<String>,
    pub required_work_group_size: Option<[u32; 3]>,
    pub work_group_size_hint: Option<[u32; 3]>,
    pub required_sub_group_size: Option<u32>,
}

pub struct Body {
    pub parameters: Vec<VariableId>,
    pub statements: Vec<Statement>,
    /// The variables in `local` memory.
    pub local_variables: Vec<VariableId>,
    /// Whether it has a `goto` or a switch with nested labels.
    pub is_unstructured: bool,
    /// The indices of its expressions, if they are in the order of its statements and nothing else has them.
    pub expressions: Option<Range<usize>>,
}

impl Index<ExprId> for Program<'_> {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.expressions[id.0 as usize]
    }
}

impl IndexMut<ExprId> for Program<'_> {
    fn index_mut(&mut self, id: ExprId) -> &mut Expr {
        &mut self.expressions[id.0 as usize]
    }
}

impl<'a> Index<VariableId> for Program<'a> {
    type Output = Variable<'a>;

    fn index(&self, id: VariableId) -> &Variable<'a> {
        &self.variables.as_slice()[id.0 as usize]
    }
}

impl<'a> Index<FunctionId> for Program<'a> {
    type Output = Function<'a>;

    fn index(&self, id: FunctionId) -> &Function<'a> {
        &self.functions[id.0 as usize]
    }
}

impl Operator {
    pub fn is_integer_division(self) -> bool {
        matches!(self, Operator::Arithmetic(BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem))
    }
}

impl<'a> Variable<'a> {
    pub fn new(name: &'a str, ty: Qualified, storage: Storage, span: Span) -> Self {
        Self { name, ty, align: None, span, storage, is_exported: false, data: None, value: None, non_read_uses: 0 }
    }
}

impl<'a> Program<'a> {
    pub fn add_variable(&mut self, variable: Variable<'a>) -> VariableId {
        self.variables.push(variable);
        VariableId(self.variables.len() as u32 - 1)
    }

    /// The expressions from the one at index `first` on.
    pub fn expressions_from(&self, first: usize) -> impl Iterator<Item = ExprId> + use<> {
        (first as u32..self.expressions.len() as u32).map(ExprId)
    }

    pub fn type_of(&self, id: ExprId) -> TypeId {
        self.expressions[id.0 as usize].type_id()
    }

    pub fn constant(&self, id: ExprId) -> Option<u64> {
        match self.expressions[id.0 as usize].kind {
            ExprKind::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn is_place(&self, mut id: ExprId) -> bool {
        while let ExprKind::Swizzle(vector, _) | ExprKind::Component(vector, _) = self[id].kind {
            id = vector;
        }
        matches!(
            self[id].kind,
            ExprKind::Variable(_)
                | ExprKind::CompoundLiteral(..)
                | ExprKind::Dereference(_)
                | ExprKind::Member(..)
                | ExprKind::Element(..)
        )
    }

    /// The outermost object that a member, element or component is part of.
    pub fn whole_object(&self, mut id: ExprId) -> ExprId {
        while let ExprKind::Member(whole, _)
        | ExprKind::Element(whole, _)
        | ExprKind::Swizzle(whole, _)
        | ExprKind::Component(whole, _) = self[id].kind
        {
            id = whole;
        }
        id
    }

    pub fn alignment_of(&self, id: VariableId) -> u32 {
        self.types.align(self[id].ty.ty).max(self[id].align.unwrap_or(1))
    }
}

impl ExprKind {
    pub fn call(callee: Callee, arguments: Vec<ExprId>) -> Self {
        Self::Call(Rc::new(callee), arguments.into())
    }

    /// What this calls, if it is a call.
    pub fn callee(&self) -> Option<&Callee> {
        if let Self::Call(callee, _) = self { Some(callee) } else { None }
    }

    /// Visits the operands, which do not include those within statements.
    pub fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match self {
            Error | Constant(_) | Variable(_) | Bound(_) => {}
            Dereference(a)
            | Member(a, _)
            | Swizzle(a, _)
            | Load(a)
            | Address(a)
            | Retype(a)
            | Convert(_, a)
            | Reinterpret(a)
            | Splat(a)
            | Unary(_, a) => visit(*a),
            Element(a, b)
            | Component(a, b)
            | Assign(a, b)
            | Update { place: a, value: b, .. }
            | Let(a, b)
            | Binary(_, a, b) => {
                visit(*a);
                visit(*b);
            }
            Conditional(operands) | Select(operands) => operands.iter().copied().for_each(visit),
            Vector(operands) | Call(_, operands) => operands.iter().copied().for_each(visit),
            CompoundLiteral(_, initializer) => initializer.values.iter().for_each(|&(_, value)| visit(value)),
            Statements(_, value) => value.iter().copied().for_each(visit),
        }
    }
}

impl Statement {
    /// False only if control certainly does not reach its end.
    pub fn can_complete(&self) -> bool {
        match self {
            Statement::Goto(_) | Statement::Break | Statement::Continue | Statement::Return(..) | Statement::Throw => {
                false
            }
            Statement::Block(statements) => Statement::can_all_complete(statements),
            Statement::If(arms, Some(otherwise)) => {
                otherwise.can_complete() || arms.iter().any(|arm| arm.body.can_complete())
            }
            _ => true,
        }
    }

    pub fn can_all_complete(statements: &[Statement]) -> bool {
        statements.last().is_none_or(Statement::can_complete)
    }
}
