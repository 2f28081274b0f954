//! Declarations.

use std::rc::Rc;

use super::*;
use crate::diagnostic::Diagnostic;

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
    /// `virtual`, `override` or `final`.
    Virtual,
    /// `= 0`.
    Pure,
    Mutable,
    Global,
    Device,
    Host,
    Managed,
    /// Within `extern "host"`, which holds the library of a whole program.
    Library,
    Shared,
    Constant,
    ForceInline,
    NoInline,
    NoReturn,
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
    /// `template class C<int>;`.
    ClassInstantiation(Rc<Type<'a>>),
    /// A deduction guide, which has the name of its class.
    Guide(Box<Function<'a>>),
    /// An entry of the option `instantiate`, or else the name of a kernel that was asked for.
    Requested {
        path: Path<'a>,
        is_required: bool,
    },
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
    /// Whether a field is private or protected, which changes the layout of a derived class.
    pub has_hidden_field: bool,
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
    /// That of an `operator""`.
    pub suffix: &'a str,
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
    /// That of a bit-field.
    pub width: Option<Expr<'a>>,
}

impl<'a> Variable<'a> {
    pub fn new(path: Path<'a>, specifiers: Specifiers<'a>, ty: Rc<Type<'a>>) -> Self {
        Self { path, template: None, specifiers, ty, initializer: None, width: None }
    }
}

pub enum Initializer<'a> {
    /// `= value`, or `= {…}`.
    Copy(Expr<'a>),
    /// `(a, b)`. `{a, b}` is one argument that is a list, and `({a, b})` one that is a list in parentheses.
    Direct(Vec<Expr<'a>>),
}
