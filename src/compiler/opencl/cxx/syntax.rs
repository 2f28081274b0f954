//! The syntax tree of C++. No name is resolved in it, so a template is a subtree that is checked again with other
//! bindings.
//!
//! A chain of binary operators or of `else if` is one node, so the tree is only as deep as the source nests.

use std::rc::Rc;

use super::token::Token;
use crate::diagnostic::Diagnostic;
use crate::ir::UnrollHint;
use crate::preprocess::Punct;
use crate::source::Span;

/// The names of the functions that have no identifier. Any other operator is named by its spelling, such as `+=`.
pub const CONSTRUCTOR: &str = "(constructor)";
pub const DESTRUCTOR: &str = "(destructor)";
pub const CONVERSION: &str = "(conversion)";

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

impl Path<'_> {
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
    Pointer(Rc<Type<'a>>),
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

    /// Whether an initialiser or a `return` decides it.
    pub fn has_auto(&self) -> bool {
        match &self.kind {
            TypeKind::Pointer(inner) | TypeKind::Reference { to: inner, .. } => inner.has_auto(),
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
}

pub struct Parameter<'a> {
    pub name: Name<'a>,
    pub ty: Rc<Type<'a>>,
    pub default: Option<Expr<'a>>,
    pub pack: Option<Pattern<'a>>,
}

pub struct TemplateParameter<'a> {
    pub name: Name<'a>,
    /// `None` if it stands for a type or a template.
    pub ty: Option<Rc<Type<'a>>>,
    pub default: Option<Argument<'a>>,
    pub is_pack: bool,
}

/// The parameters of `template <…>`. An explicit specialisation has an empty list.
pub type Template<'a> = Option<Vec<TemplateParameter<'a>>>;

/// A keyword or attribute that a declaration has or has not.
#[derive(Clone, Copy)]
pub enum Flag {
    Typedef,
    Static,
    Extern,
    ExternC,
    Constexpr,
    Explicit,
    Friend,
    Virtual,
    Mutable,
    Global,
    Device,
    Shared,
    Constant,
    ForceInline,
    NoInline,
    Packed,
    /// A variable whose initialiser is evaluated at each use, as `threadIdx` is.
    Computed,
    /// `vector_size` or `ext_vector_type`.
    Vector,
}

#[derive(Clone, Default)]
pub struct Specifiers<'a> {
    flags: u32,
    pub alignments: Vec<Rc<Argument<'a>>>,
    pub launch_bounds: Option<Rc<Vec<Expr<'a>>>>,
}

impl Specifiers<'_> {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags & 1 << flag as u32 != 0
    }

    pub fn set(&mut self, flag: Flag) {
        self.flags |= 1 << flag as u32;
    }
}

pub enum Declaration<'a> {
    Namespace {
        name: Name<'a>,
        is_inline: bool,
        members: Vec<Declaration<'a>>,
    },
    NamespaceAlias(Name<'a>, Path<'a>),
    UsingNamespace(Path<'a>),
    Using(Path<'a>),
    Alias(Alias<'a>),
    Class(Rc<Class<'a>>),
    Enumeration(Rc<Enumeration<'a>>),
    Function(Box<Function<'a>>),
    Variable(Box<Variable<'a>>),
    /// `auto [a, b] = …`. The variable has no name.
    Bindings(Box<Variable<'a>>, Vec<Name<'a>>),
    StaticAssertion(Expr<'a>, &'a [Token<'a>]),
    /// `template void f<int>(int);`.
    Instantiation(Box<Function<'a>>),
    /// An entry of the option `instantiate`.
    Requested(Path<'a>),
    /// A syntax error, with the tokens that were skipped for it.
    Broken(Box<Diagnostic>, &'a [Token<'a>]),
}

/// `typedef` or `using name = …`.
pub struct Alias<'a> {
    pub name: Name<'a>,
    pub template: Template<'a>,
    pub specifiers: Specifiers<'a>,
    pub ty: Rc<Type<'a>>,
}

pub struct Class<'a> {
    /// With arguments, it is a specialisation.
    pub path: Path<'a>,
    /// The typedef that names a class that has no name of its own.
    pub typedef_name: &'a str,
    pub template: Template<'a>,
    pub specifiers: Specifiers<'a>,
    pub is_union: bool,
    pub pack: Option<u8>,
    /// Each with its tokens, which tell whether it depends on a template's parameters.
    pub bases: Vec<(Argument<'a>, Pattern<'a>)>,
    /// `None` if this only declares it.
    pub members: Option<Vec<Declaration<'a>>>,
}

pub struct Enumeration<'a> {
    pub name: Name<'a>,
    pub typedef_name: &'a str,
    pub is_scoped: bool,
    pub underlying: Option<Rc<Type<'a>>>,
    pub enumerators: Vec<(Name<'a>, Option<Expr<'a>>)>,
}

pub struct Function<'a> {
    pub path: Path<'a>,
    /// The parameters of the class, where a member of a template is defined outside it.
    pub class_template: Template<'a>,
    pub template: Template<'a>,
    pub specifiers: Specifiers<'a>,
    pub signature: Rc<Signature<'a>>,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Absent,
    Defaulted,
    Deleted,
    Defined(Definition<'a>),
}

pub struct Definition<'a> {
    /// A constructor's, for its bases and members.
    pub initializers: Vec<(Path<'a>, Initializer<'a>)>,
    pub statements: Vec<Statement<'a>>,
    pub tokens: &'a [Token<'a>],
    pub first_error: Option<Box<Diagnostic>>,
}

pub struct Variable<'a> {
    pub path: Path<'a>,
    pub template: Template<'a>,
    pub specifiers: Specifiers<'a>,
    pub ty: Rc<Type<'a>>,
    pub initializer: Option<Initializer<'a>>,
}

pub enum Initializer<'a> {
    /// `= value`, or `= {…}`.
    Copy(Expr<'a>),
    /// `(a, b)`. `{a, b}` is one argument that is a list.
    Direct(Vec<Expr<'a>>),
}

pub enum Statement<'a> {
    Expression(Expr<'a>),
    Declarations(Vec<Declaration<'a>>),
    Block(Vec<Statement<'a>>),
    If(Vec<Branch<'a>>, Option<Box<Statement<'a>>>),
    Loop(Box<Loop<'a>>),
    RangeFor(Box<RangeFor<'a>>),
    Switch(Box<Branch<'a>>),
    /// `default` has no value.
    Case(Option<Expr<'a>>, Span),
    Label(Name<'a>),
    Goto(Name<'a>),
    Break(Span),
    Continue(Span),
    Return(Option<Expr<'a>>, Span),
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
    pub variable: Variable<'a>,
    pub range: Expr<'a>,
    pub body: Statement<'a>,
    pub unroll: UnrollHint,
    pub span: Span,
}

pub struct Assembly<'a> {
    pub text: &'a [Token<'a>],
    /// Each with its constraint, without the quotes.
    pub outputs: Vec<(&'a str, Expr<'a>)>,
    pub inputs: Vec<(&'a str, Expr<'a>)>,
    pub span: Span,
}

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
    Bits,
}

pub enum ExprKind<'a> {
    Number(&'a str),
    Character(&'a str),
    String(&'a [Token<'a>]),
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
        path: Path<'a>,
    },
    Call(Expr<'a>, Vec<Expr<'a>>),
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
    Offsetof(Rc<Type<'a>>, Name<'a>),
    /// `__is_same(A, B)` and the like.
    Trait(&'a str, Vec<Rc<Type<'a>>>),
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

pub struct Lambda<'a> {
    /// For `[&]` and `[=]`, whether variables are captured by reference.
    pub default_is_reference: Option<bool>,
    pub captures: Vec<Capture<'a>>,
    /// Its `operator()`.
    pub function: Function<'a>,
}

pub struct Capture<'a> {
    pub name: Name<'a>,
    pub is_reference: bool,
    pub value: Option<Expr<'a>>,
}
