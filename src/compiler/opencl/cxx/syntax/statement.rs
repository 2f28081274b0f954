//! Statements.

use super::*;
use crate::diagnostic::Diagnostic;
use crate::ir::UnrollHint;

pub enum Statement<'a> {
    Expression(Expr<'a>),
    Declarations(Vec<Declaration<'a>>),
    Block(Vec<Statement<'a>>),
    If(Vec<Branch<'a>>, Option<Box<Statement<'a>>>),
    Loop(Box<Loop<'a>>),
    RangeFor(Box<RangeFor<'a>>),
    Switch(Box<Branch<'a>>),
    /// `default` has no value, and `case 1 ... 5` has two.
    Case(Vec<Expr<'a>>, Span),
    Label(Name<'a>),
    Goto(Name<'a>),
    Break(Span),
    Continue(Span),
    Return(Option<Expr<'a>>, Span),
    Try(Vec<Statement<'a>>, Vec<Handler<'a>>, Span),
    Assembly(Box<Assembly<'a>>),
    Broken(Box<Diagnostic>),
}

/// `if (setup; condition) body`. A condition that declares a variable is split into both.
pub struct Branch<'a> {
    pub is_constexpr: bool,
    pub setup: Vec<Statement<'a>>,
    pub condition: Expr<'a>,
    pub body: Statement<'a>,
    pub span: Span,
}

pub struct Loop<'a> {
    pub setup: Option<Statement<'a>>,
    pub condition: Option<Expr<'a>>,
    pub step: Option<Expr<'a>>,
    pub tests_first: bool,
    pub body: Statement<'a>,
    pub unroll: UnrollHint,
    pub span: Span,
}

pub struct RangeFor<'a> {
    /// A variable or a structured binding.
    pub declaration: Declaration<'a>,
    pub range: Expr<'a>,
    pub body: Statement<'a>,
    pub unroll: UnrollHint,
    pub span: Span,
}

pub struct Handler<'a> {
    /// `None` for `catch (...)`.
    pub parameter: Option<Parameter<'a>>,
    pub body: Vec<Statement<'a>>,
}

pub struct Assembly<'a> {
    pub text: &'a [Token<'a>],
    /// Each with its constraint, without the quotes.
    pub outputs: Vec<(&'a str, Expr<'a>)>,
    pub inputs: Vec<(&'a str, Expr<'a>)>,
    pub span: Span,
}
