//! Expressions.

use std::rc::Rc;

use super::*;
use crate::preprocess::Punct;

pub struct Expr<'a> {
    pub kind: Box<ExprKind<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cast {
    /// `(T)x`.
    Any,
    Static,
    Reinterpret,
    Const,
    Dynamic,
    Bits,
}

pub enum ExprKind<'a> {
    Number(&'a str),
    Character(&'a str),
    String(&'a [Token<'a>]),
    /// A string with the suffix of an `operator""`.
    Suffixed(&'a [Token<'a>], Name<'a>),
    Boolean(bool),
    Null,
    This,
    Name(Path<'a>),
    Parenthesized(Expr<'a>),
    /// `{a, b}`.
    List(Vec<Expr<'a>>),
    /// `.name = value`, in a list.
    Designated(Name<'a>, Expr<'a>),
    Prefix(Punct, Expr<'a>),
    Postfix(Punct, Expr<'a>),
    /// Applied from the left. Each operator has its span.
    Chain(Expr<'a>, Vec<(Punct, Span, Expr<'a>)>),
    Conditional([Expr<'a>; 3]),
    Subscript(Expr<'a>, Expr<'a>),
    Member {
        object: Expr<'a>,
        is_arrow: bool,
        path: Box<Path<'a>>,
    },
    /// `object.*pointer`, or `object->*pointer`.
    PointedMember {
        object: Expr<'a>,
        is_arrow: bool,
        pointer: Expr<'a>,
    },
    Call(Expr<'a>, Vec<Expr<'a>>),
    New(Box<New<'a>>),
    Delete {
        is_array: bool,
        pointer: Expr<'a>,
    },
    Throw(Option<Expr<'a>>),
    Typeid(Argument<'a>),
    Launch {
        kernel: Expr<'a>,
        configuration: Vec<Expr<'a>>,
        arguments: Vec<Expr<'a>>,
    },
    Cast(Cast, Rc<Type<'a>>, Expr<'a>),
    /// `T(a, b)`. `T{a, b}` has one argument that is a list.
    Construct(Rc<Type<'a>>, Vec<Expr<'a>>),
    Sizeof(Argument<'a>),
    Alignof(Argument<'a>),
    PackSize(Name<'a>),
    /// The expression names the member of an object at address 0.
    Offsetof(Expr<'a>),
    /// `__is_same(A, B)` and the like.
    Trait(&'a str, Vec<Argument<'a>>),
    Expansion(Expr<'a>, Pattern<'a>),
    /// `(left op ... op right)`.
    Fold {
        operator: Punct,
        left: Option<(Expr<'a>, Pattern<'a>)>,
        right: Option<(Expr<'a>, Pattern<'a>)>,
    },
    Lambda(Box<Lambda<'a>>),
    Statements(Vec<Statement<'a>>),
    /// The text completes "… is not supported".
    Unsupported(&'static str),
}

pub struct New<'a> {
    /// Whether it is `::new`.
    pub is_global: bool,
    pub placement: Vec<Expr<'a>>,
    /// That of each element, if there is a count.
    pub ty: Rc<Type<'a>>,
    pub count: Option<Expr<'a>>,
    pub initializer: Option<Initializer<'a>>,
}

pub struct Lambda<'a> {
    /// For `[&]` and `[=]`, whether variables are captured by reference.
    pub default_is_reference: Option<bool>,
    pub captures: Vec<Capture<'a>>,
    /// Its `operator()`.
    pub function: Function<'a>,
}

pub struct Capture<'a> {
    /// `this` is `*this`, by reference or not.
    pub name: Name<'a>,
    pub is_reference: bool,
    pub value: Option<Expr<'a>>,
}
