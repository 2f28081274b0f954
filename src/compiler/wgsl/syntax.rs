//! The syntax tree: what the user wrote. Of names it knows only which are local, and which declaration those mean.

use rustc_hash::FxHashSet;

use super::tree::{BinaryOp, LocalId, UnaryOp};
use super::types::Scalar;
use super::value::Value;
use super::words::words;
use crate::source::Span;

#[derive(Default)]
pub struct Shader<'a> {
    pub enables: Vec<Name<'a>>,
    pub requires: Vec<Name<'a>>,
    /// The `diagnostic` directives, which have the form of the attribute.
    pub filters: Vec<Attribute<'a>>,
    pub directives: Vec<Span>,
    pub declarations: Vec<Declaration<'a>>,
    /// The words that were skipped after syntax errors. Any of them may have been declared there.
    pub skipped: FxHashSet<&'a str>,
}

#[derive(Clone, Copy, Default)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub struct Declaration<'a> {
    /// Empty for a `const_assert`.
    pub name: Name<'a>,
    pub attributes: Vec<Attribute<'a>>,
    pub kind: DeclarationKind<'a>,
    /// The names in it that are not local.
    pub uses: Vec<Name<'a>>,
}

pub enum DeclarationKind<'a> {
    Value(Binding<'a>),
    Alias(Expr<'a>),
    Struct(Vec<Field<'a>>),
    Function(Function<'a>),
    Assert(Expr<'a>),
    /// It has a syntax error.
    Broken,
}

words! {
    Keyword { Var "var" Let "let" Const "const" Override "override" }
}

pub struct Binding<'a> {
    pub keyword: Keyword,
    /// The address space and access mode of a `var`.
    pub template: Vec<Expr<'a>>,
    pub name: Name<'a>,
    pub ty: Option<Expr<'a>>,
    pub value: Option<Expr<'a>>,
}

/// A member, a parameter, or a function's result, which has no name.
pub struct Field<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub name: Name<'a>,
    pub ty: Expr<'a>,
}

pub struct Function<'a> {
    pub parameters: Vec<Field<'a>>,
    pub result: Option<Field<'a>>,
    /// `None` if it has a syntax error.
    pub body: Option<Block<'a>>,
}

words! {
    AttributeKind {
        Align "align" Size "size" Binding "binding" Group "group" Id "id" Location "location" BlendSrc "blend_src"
        SubgroupSize "subgroup_size" WorkgroupSize "workgroup_size"
        /// These three take words, and not expressions.
        Builtin "builtin" Interpolate "interpolate" Diagnostic "diagnostic"
        /// These and the rest take nothing.
        Invariant "invariant" MustUse "must_use" Compute "compute" Vertex "vertex" Fragment "fragment"
    }
}

pub struct Attribute<'a> {
    pub kind: AttributeKind,
    pub span: Span,
    pub arguments: Vec<Expr<'a>>,
    /// A diagnostic rule such as `a.b` is two.
    pub words: Vec<Name<'a>>,
}

#[derive(Default)]
pub struct Block<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub statements: Vec<Statement<'a>>,
    pub span: Span,
}

pub struct Statement<'a> {
    pub attributes: Vec<Attribute<'a>>,
    pub kind: StatementKind<'a>,
    pub span: Span,
}

pub enum StatementKind<'a> {
    Block(Block<'a>),
    Declare(Box<Binding<'a>>),
    Assign(Box<Expr<'a>>, Option<BinaryOp>, Box<Expr<'a>>),
    /// `++` or `--`, as the operator that it applies.
    Step(Box<Expr<'a>>, BinaryOp),
    /// `_ = value`.
    Ignore(Box<Expr<'a>>),
    Call(Box<Expr<'a>>),
    If(Vec<(Expr<'a>, Block<'a>)>, Option<Block<'a>>),
    /// The attributes are those of its braces.
    Switch(Box<Expr<'a>>, Vec<Attribute<'a>>, Vec<Case<'a>>),
    /// Only this block may end with a `Continuing`.
    Loop(Block<'a>),
    /// Only this block may end with a `BreakIf`.
    Continuing(Block<'a>),
    BreakIf(Box<Expr<'a>>),
    /// Also `while`, which has only a condition.
    For(Box<For<'a>>),
    Break,
    Continue,
    Return(Option<Box<Expr<'a>>>),
    Discard,
    Assert(Box<Expr<'a>>),
}

#[derive(Default)]
pub struct For<'a> {
    pub initializer: Option<Statement<'a>>,
    pub condition: Option<Expr<'a>>,
    pub update: Option<Statement<'a>>,
    pub body: Block<'a>,
}

#[derive(Default)]
pub struct Case<'a> {
    pub values: Vec<Expr<'a>>,
    /// Each `default` among them.
    pub defaults: Vec<Span>,
    pub body: Block<'a>,
}

/// Types are expressions too.
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    /// With any parentheses around it.
    pub span: Span,
    pub height: u32,
}

pub enum ExprKind<'a> {
    Literal(Scalar, Box<Value>),
    Path(Path<'a>),
    Call(Box<Path<'a>>, Vec<Expr<'a>>),
    Index(Box<Expr<'a>>, Box<Expr<'a>>),
    Member(Box<Expr<'a>>, Name<'a>),
    Unary(UnaryOp, Box<Expr<'a>>),
    AddressOf(Box<Expr<'a>>),
    Deref(Box<Expr<'a>>),
    Binary(BinaryOp, Box<Expr<'a>>, Box<Expr<'a>>),
}

/// A name with its template list, if it has one.
pub struct Path<'a> {
    pub name: Name<'a>,
    /// A function's parameters and declarations are numbered in the order of the source.
    pub local: Option<LocalId>,
    pub template: Box<[Expr<'a>]>,
}
