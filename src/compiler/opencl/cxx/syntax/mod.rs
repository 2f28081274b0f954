//! The syntax tree of C++. No name is resolved in it, so a template is a subtree that is checked again with other
//! bindings.
//!
//! A chain of binary operators or of `else if` is one node, so the tree is only as deep as the source nests.

mod declaration;
mod expression;
mod implicit;
mod statement;

use std::rc::Rc;

pub use self::declaration::*;
pub use self::expression::*;
pub use self::implicit::*;
pub use self::statement::*;
use super::token::Token;
use crate::source::Span;

/// The names of the functions that have no identifier. Any other operator is named by its spelling, such as `+=`.
pub const CONSTRUCTOR: &str = "(constructor)";
pub const DESTRUCTOR: &str = "(destructor)";
pub const CONVERSION: &str = "(conversion)";
/// Every `operator""`, whatever its suffix.
pub const LITERAL: &str = "\"\"";

/// The bits of a type's qualifiers.
pub const CONST: u8 = 1;
pub const VOLATILE: u8 = 2;

#[derive(Clone, Copy, Default)]
pub struct Name<'a> {
    /// Empty where something has no name.
    pub text: &'a str,
    pub span: Span,
    /// The index of its token, which tells what was declared before it.
    pub position: u32,
}

pub struct Segment<'a> {
    pub name: Name<'a>,
    pub arguments: Option<Vec<Argument<'a>>>,
}

/// `a::b<c>::d`.
pub struct Path<'a> {
    pub is_global: bool,
    /// The `decltype(…)` that it starts with.
    pub root: Option<Rc<Type<'a>>>,
    pub qualifiers: Vec<Segment<'a>>,
    pub last: Segment<'a>,
}

impl<'a> Path<'a> {
    pub fn plain(name: Name<'a>) -> Self {
        Self { is_global: false, root: None, qualifiers: Vec::new(), last: Segment { name, arguments: None } }
    }

    pub fn is_qualified(&self) -> bool {
        self.is_global || self.root.is_some() || !self.qualifiers.is_empty()
    }

    /// Whether it is one identifier.
    pub fn is_plain(&self) -> bool {
        !self.is_qualified() && self.last.arguments.is_none()
    }
}

/// The tokens of something that `...` repeats. The packs that it names decide how often.
pub type Pattern<'a> = &'a [Token<'a>];

/// A template's argument. A lone name may turn out to be of the other kind, or a template.
pub enum Argument<'a> {
    Type(Rc<Type<'a>>),
    Value(Expr<'a>),
    Expansion(Box<Argument<'a>>, Pattern<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Half,
    Float,
    Double,
    /// Held as a `double`.
    LongDouble,
}

pub struct Type<'a> {
    pub kind: TypeKind<'a>,
    pub qualifiers: u8,
    pub is_restrict: bool,
    pub span: Span,
}

pub enum TypeKind<'a> {
    Void,
    Scalar(Scalar),
    Auto,
    DecltypeAuto,
    Named(Path<'a>),
    /// `struct name`, which declares the class if there is none.
    Elaborated(Path<'a>),
    Decltype(Expr<'a>),
    Underlying(Rc<Type<'a>>),
    /// One that has no name.
    Class(Rc<Class<'a>>),
    Enumeration(Rc<Enumeration<'a>>),
    /// The class of an implicit member.
    Own,
    Pointer(Rc<Type<'a>>),
    MemberPointer {
        class: Rc<Type<'a>>,
        to: Rc<Type<'a>>,
    },
    Reference {
        to: Rc<Type<'a>>,
        is_rvalue: bool,
    },
    Array(Rc<Type<'a>>, Option<Expr<'a>>),
    Function(Rc<Signature<'a>>),
    /// The text completes "… is not supported".
    Unsupported(&'static str),
}

impl<'a> Type<'a> {
    pub fn new(kind: TypeKind<'a>, span: Span) -> Rc<Self> {
        Rc::new(Self { kind, qualifiers: 0, is_restrict: false, span })
    }

    /// Those of `*this`, if it is the type of a function.
    pub fn object_qualifiers(&self) -> u8 {
        if let TypeKind::Function(signature) = &self.kind { signature.qualifiers } else { 0 }
    }

    /// Whether an initialiser or a `return` decides it.
    pub fn has_auto(&self) -> bool {
        match &self.kind {
            TypeKind::Pointer(inner) | TypeKind::Reference { to: inner, .. } | TypeKind::Array(inner, _) => {
                inner.has_auto()
            }
            kind => matches!(kind, TypeKind::Auto | TypeKind::DecltypeAuto),
        }
    }
}

pub struct Signature<'a> {
    pub result: Rc<Type<'a>>,
    pub parameters: Vec<Parameter<'a>>,
    /// Whether it ends with C's `...`.
    pub is_variadic: bool,
    /// Those of `*this`.
    pub qualifiers: u8,
    /// Whether `*this` must be an rvalue, if `&` or `&&` says.
    pub needs_rvalue: Option<bool>,
}

pub struct Parameter<'a> {
    pub name: Name<'a>,
    pub ty: Rc<Type<'a>>,
    pub default: Option<Expr<'a>>,
    pub pack: Option<Pattern<'a>>,
}
