//! The typed tree: a shader that passed the checker.
//!
//! Every conversion and load is explicit. A const-expression is just its value, and has an abstract type only where
//! nothing uses it. An override-expression gets its value from [`Module::specialize`].

use super::builtin::Builtin;
use super::types::{Io, TypeId, Types};
use super::value::Value;
use super::words::{Access, AddressSpace, Extension, Feature, Stage, words};
use crate::pages::Pages;
use crate::source::Span;

macro_rules! ids {
    ($($id:ident: $owner:ident.$field:ident -> $item:ident;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for $owner {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }
    )*};
}

ids! {
    ExprId: Module.expressions -> Expr;
    VariableId: Module.variables -> Variable;
    OverrideId: Module.overrides -> Override;
    FunctionId: Module.functions -> Function;
    LocalId: Function.locals -> Local;
}

/// Each list of declarations has what is used before what uses it, and is otherwise in the order of the source.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub types: Types,
    /// Operands come before their operation.
    pub expressions: Pages<Expr>,
    pub constants: Vec<Local>,
    pub overrides: Vec<Override>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub entry_points: Vec<EntryPoint>,
    /// Each with its name in the directive, or with the first use that `-wgpu-extensions` let go without one.
    pub enables: Vec<(Extension, Span)>,
    pub requires: Vec<(Feature, Span)>,
    /// The language extensions that the shader uses, each with its first use.
    pub features: Vec<(Feature, Span)>,
    /// Whole directives, from the keyword to the semicolon.
    pub directives: Vec<Span>,
    /// Whether only `-wgpu-extensions` let it pass.
    pub needs_wgpu: bool,
}

#[derive(Clone, Debug)]
pub struct Override {
    pub name: String,
    /// Of the name, as for every declaration.
    pub span: Span,
    pub ty: TypeId,
    pub id: Option<u16>,
    pub default: Option<ExprId>,
}

/// A `var` at module scope.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    /// The store type.
    pub ty: TypeId,
    pub space: AddressSpace,
    pub access: Access,
    /// `@group` and `@binding`.
    pub binding: Option<(u32, u32)>,
    /// A const- or override-expression.
    pub initializer: Option<ExprId>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    pub span: Span,
    /// The parameters are the first locals, and these are their attributes.
    pub parameters: Vec<Io>,
    pub locals: Vec<Local>,
    /// [`TypeId::VOID`] if it has none.
    pub result: TypeId,
    pub body: Block,
    /// The expressions in its body.
    pub expressions: std::ops::Range<u32>,
    /// The functions that it calls itself.
    pub callees: Vec<FunctionId>,
    /// The module's variables that it names itself. [`Module::reach`] follows calls.
    pub variables: Vec<VariableId>,
}

/// A name that is declared in a function, or a `const`.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub span: Span,
    pub kind: LocalKind,
    /// For a `var`, the store type.
    pub ty: TypeId,
    /// Of the type, if the declaration spells one.
    pub type_span: Span,
    pub initializer: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    Parameter,
    Var,
    Let,
    /// No expression refers to it, since each use is its value.
    Const,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub function: FunctionId,
    pub stage: Stage,
    /// One to three const- or override-expressions, for a compute shader.
    pub workgroup_size: Vec<ExprId>,
    pub subgroup_size: Option<ExprId>,
}

/// What a function uses, itself or through calls. Each list is in the order of its ids.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// The function itself is last.
    pub functions: Vec<FunctionId>,
    pub variables: Vec<VariableId>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// From brace to brace: the scope of what it declares.
    pub span: Span,
    pub behavior: Behavior,
}

/// The ways in which control can leave a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behavior(u8);

impl Default for Behavior {
    fn default() -> Self {
        Self::NEXT
    }
}

impl Behavior {
    pub const NONE: Self = Self(0);
    /// By reaching its end.
    pub const NEXT: Self = Self(1);
    pub const RETURN: Self = Self(2);
    pub const BREAK: Self = Self(4);
    pub const CONTINUE: Self = Self(8);

    /// Whether it has any of `ways`.
    pub fn has(self, ways: Self) -> bool {
        self.0 & ways.0 != 0
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, ways: Self) -> Self {
        Self(self.0 & !ways.0)
    }

    /// Of this statement followed by `next`.
    pub fn then(self, next: Self) -> Self {
        if self.has(Self::NEXT) { self.without(Self::NEXT).or(next) } else { self }
    }

    /// Of the loop or switch that this is the inside of.
    pub fn after_breaks(self) -> Self {
        if self.has(Self::BREAK) { self.without(Self::BREAK).or(Self::NEXT) } else { self }
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    pub behavior: Behavior,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Block(Block),
    /// Evaluates the local's initializer. A `var` that has none becomes zero each time.
    Declare(LocalId),
    /// `target` is a reference, and is evaluated first, once. With an `op` this is `+=`, `++` or the like.
    Assign {
        target: ExprId,
        op: Option<BinaryOp>,
        value: ExprId,
    },
    /// A call, or `_ = value`.
    Evaluate(ExprId),
    /// `if`, each `else if`, and `else`.
    If {
        arms: Vec<(ExprId, Block)>,
        otherwise: Option<Block>,
    },
    Switch {
        selector: ExprId,
        cases: Vec<Case>,
    },
    /// `loop`, `while` or `for`. A `for` with an initializer is a block of that and the loop.
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub values: Vec<i128>,
    pub is_default: bool,
    pub body: Block,
}

#[derive(Clone, Debug, Default)]
pub struct Loop {
    /// Tested before each pass.
    pub condition: Option<ExprId>,
    pub body: Block,
    /// `continuing`, which sees the body's declarations, or a `for`'s update.
    pub continuing: Block,
    /// Tested after `continuing`, whose declarations it sees.
    pub break_if: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
    pub phase: Phase,
}

/// When an expression's value is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Const,
    Override,
    Runtime,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Value),
    Override(OverrideId),
    /// A reference, even to a texture or sampler.
    Variable(VariableId),
    /// A reference to a `var`, or the value of a `let` or a parameter.
    Local(LocalId),
    /// The value behind a reference.
    Load(ExprId),
    /// Changes a reference to a pointer.
    AddressOf(ExprId),
    /// Changes a pointer to a reference. `p.x` and `p[i]` have one too.
    Deref(ExprId),
    /// A struct's member or a vector's component. It is a reference if the base is.
    Member(ExprId, u32),
    /// The base and the index. It is a reference if the base is.
    Index(ExprId, ExprId),
    /// As many components as the type has: two to four. Of a reference, it is only ever an assignment's target, or the
    /// base of an `Index` that is one.
    Swizzle(ExprId, [u8; 4]),
    Unary(UnaryOp, ExprId),
    /// Arithmetic may mix a scalar with a vector, and `*` takes matrices. `&&` and `||` short-circuit.
    Binary(BinaryOp, ExprId, ExprId),
    /// The same shape with another scalar, as in `f32(i)`. Also a pointer to a buffer as one to a smaller or unsized one.
    Convert(ExprId),
    /// A vector from one scalar, or from scalars and vectors; a matrix from columns or from scalars; an array; a struct.
    Construct(Vec<ExprId>),
    Call(FunctionId, Vec<ExprId>),
    /// The arguments are as written. The type of `bitcast<T>` is `T`.
    Builtin(Builtin, Vec<ExprId>),
}

words! {
    UnaryOp { Negate "-" Not "!" Complement "~" }
}

words! {
    BinaryOp {
        Add "+" Subtract "-" Multiply "*" Divide "/" Remainder "%" And "&" Or "|" Xor "^" ShiftLeft "<<" ShiftRight ">>"
        Equal "==" NotEqual "!=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">=" LogicalAnd "&&" LogicalOr "||"
    }
}

impl BinaryOp {
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn is_comparison(self) -> bool {
        (Self::Equal..=Self::GreaterEqual).contains(&self)
    }

    pub fn short_circuits(self) -> bool {
        self >= Self::LogicalAnd
    }
}

impl ExprKind {
    /// In the order of evaluation.
    pub fn operands(&self) -> smallvec::SmallVec<[ExprId; 4]> {
        use ExprKind::*;
        smallvec::SmallVec::from_slice(&match *self {
            Constant(_) | Override(_) | Variable(_) | Local(_) => return smallvec::SmallVec::new(),
            Construct(ref all) | Call(_, ref all) | Builtin(_, ref all) => return smallvec::SmallVec::from_slice(all),
            Index(left, right) | Binary(_, left, right) => return smallvec::SmallVec::from_slice(&[left, right]),
            Load(one) | AddressOf(one) | Deref(one) | Convert(one) => [one],
            Member(one, _) | Swizzle(one, _) | Unary(_, one) => [one],
        })
    }
}

impl Module {
    /// The value of a const-expression.
    pub fn constant(&self, id: ExprId) -> Option<&Value> {
        if let ExprKind::Constant(value) = &self[id].kind { Some(value) } else { None }
    }

    pub fn reach(&self, root: FunctionId) -> Reach {
        let mut reach = Reach { functions: vec![root], variables: Vec::new() };
        let mut seen = rustc_hash::FxHashSet::default();
        let mut next = 0;
        while let Some(&function) = reach.functions.get(next) {
            reach.functions.extend(self[function].callees.iter().filter(|callee| seen.insert(callee.0)));
            reach.variables.extend(&self[function].variables);
            next += 1;
        }
        clscope_base::sort::sort(&mut reach.functions);
        clscope_base::sort::sort(&mut reach.variables);
        reach.variables.dedup();
        reach
    }
}
