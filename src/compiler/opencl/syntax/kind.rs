//! The kinds of node. Each one's comment lists its children, of which an incomplete node has only the first few.

use crate::builtins::{Access, Element};
use crate::ir::AddressSpace;
use crate::preprocess::Punct;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Declarations and function definitions.
    TranslationUnit,
    /// An identifier.
    Name,
    /// Stands for an optional expression that was left out, as in `for (;;)`.
    Omitted,
    /// Stands for a long run of statements or declarations, which `SyntaxTree::take_part` gives. It has no children, and
    /// is only in a tree that is made to be read once.
    Part(u16),

    // Broken input.
    /// A syntax error, by its index in the tree. It has no tokens.
    Error(u16),
    /// Tokens that the parser passed over after an error.
    Skipped,
    /// What can be read but is not allowed where it stands: a `Declarator` or nothing, then the `Error`.
    Invalid,

    // Declarations.
    /// `Specifiers`, then `Declarator`s and `InitDeclarator`s, or a `PrintfPrototype`.
    Declaration,
    /// `Specifiers`, `Declarator`, `Block`.
    FunctionDefinition,
    /// `Declarator`, then an expression or an `InitializerList`.
    InitDeclarator,
    /// The declarator of `printf`, the only variadic function: `AttributeSpecifier`s.
    PrintfPrototype,
    /// `_Static_assert`: `Arguments`, which are an expression and perhaps a `String`.
    StaticAssertion,
    /// `Specifiers`, `Declarator`.
    TypeName,

    // Specifiers.
    /// `Specifier`s, `TypedefName`s, `Tagged`s, `Typeof`s, `Alignas`es and `AttributeSpecifier`s, in any order.
    Specifiers,
    /// One keyword.
    Specifier(Specifier),
    /// An identifier that is a type, or that stands where only a type could.
    TypedefName,
    /// `struct`, `union` or `enum`. Any of: `AttributeSpecifier`s, the tag's `Name`, an enumeration's `TypeName`, the
    /// `Members` or `Enumerators`, and more `AttributeSpecifier`s.
    Tagged(TagKind),
    /// `MemberDeclaration`s and `StaticAssertion`s, in braces.
    Members,
    /// `Specifiers`, then `Declarator`s and `BitField`s.
    MemberDeclaration,
    /// `Declarator`, the width.
    BitField,
    /// `Enumerator`s, in braces.
    Enumerators,
    /// `Name`, `AttributeSpecifier`s, and perhaps the value.
    Enumerator,
    /// A `TypeName` or an expression.
    Typeof,
    /// A `TypeName` or an expression.
    Alignas,
    /// `__attribute__((…))`: an `AttributeList`.
    AttributeSpecifier,
    /// `Attribute`s.
    AttributeList,
    /// A known attribute may have `Arguments`, and `vec_type_hint` has a `TypeName`. Other arguments are not parsed.
    Attribute(Option<KnownAttribute>),

    // Declarators.
    /// `Pointer`s, then any `Name` or parenthesised `Declarator`, then `Array`s and `Parameters`, all between
    /// `AttributeSpecifier`s. An abstract declarator may be empty.
    Declarator,
    /// `*`: `Specifier`s and `AttributeSpecifier`s.
    Pointer,
    /// `[…]`: `Specifier`s, `AttributeSpecifier`s, and perhaps the length.
    Array,
    /// `Parameter`s, in parentheses.
    Parameters,
    /// `Specifiers`, `Declarator`.
    Parameter,

    // Initialisers.
    /// Expressions, `InitializerList`s and `Designated`s, in braces.
    InitializerList,
    /// Designators, then an expression or an `InitializerList`.
    Designated,
    /// `.name` or `name:`: `Name`.
    MemberDesignator,
    /// `[first]` or `[first ... last]`: one or two expressions.
    ArrayDesignator,

    // Statements.
    /// Declarations and statements, in braces.
    Block,
    /// `Label`s, `Case`s and `Default`s, then the statement, unless the block ends there.
    Labeled,
    /// The identifier before a colon.
    Label,
    /// `case first` or `case first ... last`: one or two expressions.
    Case,
    /// `default`, in a switch or a generic selection.
    Default,
    /// `AttributeSpecifier`s, then a statement or a `Declaration`.
    Attributed,
    /// An `IfBranch` for `if` and for each `else if`, then the statement of any final `else`.
    If,
    /// `Header`, a statement.
    IfBranch,
    /// `Header`, a statement.
    Switch,
    /// `Header`, a statement.
    While,
    /// A statement, `Header`.
    DoWhile,
    /// `Header`, a statement.
    For,
    /// The parenthesised part of a statement: an expression, or the three clauses of a `for`.
    Header,
    /// `Name`.
    Goto,
    Break,
    Continue,
    /// An expression or `Omitted`.
    Return,
    /// An expression.
    ExpressionStatement,
    /// A lone `;`.
    NullStatement,
    /// `asm`: `Arguments`, which are a `String` and three `AssemblyOperands`.
    Assembly,
    /// The outputs, inputs or clobbers: `String`s, each perhaps followed by a `Parenthesized`.
    AssemblyOperands,

    // Expressions. A `Name` is one too.
    Number,
    Character,
    /// One or more adjacent string literals.
    String,
    Boolean(bool),
    /// `__func__`.
    FunctionName,
    /// An expression.
    Parenthesized,
    /// `({ … })`: a `Block`.
    StatementExpression,
    /// The function's `Name`, which may be `Parenthesized`, then `Arguments`.
    Call,
    /// An expression, `Arguments`. OpenCL C has no function pointers, so the checker refuses it.
    IndirectCall,
    /// Expressions between commas, in parentheses.
    Arguments,
    /// An operand, the index.
    Subscript,
    /// `.` or `->`: an operand, `Name`.
    Member(Punct),
    /// An operand.
    Postfix(Punct),
    /// An operand.
    Prefix(Punct),
    /// `__extension__`: an operand.
    Extension,
    /// `TypeName`, an operand. An operand that begins with `(` has `Arguments` there, since only the type can tell the
    /// vector literal `(float2)(a, b)` from the cast of a comma expression, `(float)(a, b)`.
    Cast,
    /// `TypeName`, `InitializerList`.
    CompoundLiteral,
    /// Two operands. The comma is one of the operators.
    Binary(Punct),
    /// `=`, `+=` and so on: two operands.
    Assignment(Punct),
    /// Three operands. The second is `Omitted` in `a ?: b`.
    Conditional,
    /// A `TypeName` or an operand.
    Sizeof,
    /// A `TypeName` or an operand.
    Alignof,
    /// A `TypeName` or an operand.
    VecStep,
    /// `_Generic`: an expression, then `GenericAssociation`s.
    GenericSelection,
    /// A `TypeName` or `Default`, an expression.
    GenericAssociation,
    /// `TypeName`, then the member's `Name` within any `Member`s and `Subscript`s.
    Offsetof,
    /// Two `TypeName`s.
    TypesCompatible,
    /// An expression, `TypeName`.
    AsType,
    /// An expression, `TypeName`.
    ConvertVector,
}

/// A keyword that can start a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specifier {
    Basic(Element),
    Short,
    Long,
    Signed,
    Unsigned,
    Const,
    Volatile,
    Restrict,
    Space(AddressSpace),
    Access(Access),
    Class(StorageClass),
    /// `auto` and `register`.
    ForbiddenClass,
    Inline,
    Kernel,
    Noreturn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageClass {
    Typedef,
    Extern,
    Static,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

impl TagKind {
    pub fn keyword(self) -> &'static str {
        match self {
            TagKind::Struct => "struct",
            TagKind::Union => "union",
            TagKind::Enum => "enum",
        }
    }
}

/// An attribute that has an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownAttribute {
    Aligned,
    Packed,
    Overloadable,
    NoReturn,
    AlwaysInline,
    NoInline,
    RequiredWorkGroupSize,
    WorkGroupSizeHint,
    RequiredSubGroupSize,
    VectorTypeHint,
    ExtVectorType,
    VectorSize,
    UnrollHint,
}

impl KnownAttribute {
    /// An attribute's name without the underscores that may surround it, as in `__packed__`.
    pub fn plain_name(written: &str) -> &str {
        written.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(written)
    }

    pub fn named(written: &str) -> Option<Self> {
        Some(match Self::plain_name(written) {
            "aligned" => Self::Aligned,
            "packed" => Self::Packed,
            "overloadable" => Self::Overloadable,
            "noreturn" => Self::NoReturn,
            "always_inline" => Self::AlwaysInline,
            "noinline" => Self::NoInline,
            "reqd_work_group_size" => Self::RequiredWorkGroupSize,
            "work_group_size_hint" => Self::WorkGroupSizeHint,
            "intel_reqd_sub_group_size" => Self::RequiredSubGroupSize,
            "vec_type_hint" => Self::VectorTypeHint,
            "ext_vector_type" => Self::ExtVectorType,
            "vector_size" => Self::VectorSize,
            "opencl_unroll_hint" => Self::UnrollHint,
            _ => return None,
        })
    }
}
