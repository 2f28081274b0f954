//! The reserved words. Type names such as `uint` and `float4` are predeclared typedefs instead, as in clang.

use crate::builtins::Element;
use crate::ir::AddressSpace;
use crate::opencl::syntax::{Kind, Specifier, StorageClass, TagKind};
use crate::preprocess::Symbols;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Specifier(Specifier),
    Tag(TagKind),
    Typeof,
    Alignas,
    Attribute,
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Goto,
    Break,
    Continue,
    Return,
    Asm,
    StaticAssert,
    /// One that starts an expression of this kind.
    Expression(Kind),
}

impl Keyword {
    /// `__extension__`, which may also come before a statement or a declaration.
    pub const EXTENSION: Self = Self::Expression(Kind::Extension);

    /// Whether it can be the first word of a declaration's specifiers.
    pub fn starts_specifiers(self) -> bool {
        matches!(self, Self::Specifier(_) | Self::Tag(_) | Self::Typeof | Self::Alignas | Self::Attribute)
    }
}

#[rustfmt::skip]
const SPECIFIERS: &[(&str, Specifier)] = {
    use Specifier::*;
    use crate::builtins::Access::{ReadOnly, ReadWrite, WriteOnly};
    &[
        ("void", Basic(Element::Void)), ("bool _Bool", Basic(Element::Bool)), ("char", Basic(Element::Char)),
        ("int", Basic(Element::Int)), ("half _Float16 __fp16", Basic(Element::Half)), ("float", Basic(Element::Float)),
        ("double", Basic(Element::Double)), ("short", Short), ("long", Long), ("signed __signed __signed__", Signed),
        ("unsigned", Unsigned), ("const __const __const__", Const), ("volatile __volatile __volatile__", Volatile),
        ("restrict __restrict __restrict__", Restrict),
        ("global __global", Space(AddressSpace::Global)), ("local __local", Space(AddressSpace::Local)),
        ("constant __constant", Space(AddressSpace::Constant)), ("private __private", Space(AddressSpace::Private)),
        ("generic __generic", Space(AddressSpace::Generic)),
        ("read_only __read_only", Access(ReadOnly)), ("write_only __write_only", Access(WriteOnly)),
        ("read_write __read_write", Access(ReadWrite)),
        ("typedef", Class(StorageClass::Typedef)), ("extern", Class(StorageClass::Extern)),
        ("static", Class(StorageClass::Static)), ("auto register", ForbiddenClass),
        ("inline __inline __inline__", Inline), ("kernel __kernel", Kernel), ("_Noreturn", Noreturn),
    ]
};

#[rustfmt::skip]
const OTHERS: &[(&str, Keyword)] = {
    use Keyword::*;
    &[
        ("struct", Tag(TagKind::Struct)), ("union", Tag(TagKind::Union)), ("enum", Tag(TagKind::Enum)),
        ("typeof __typeof __typeof__", Typeof), ("_Alignas", Alignas), ("__attribute__ __attribute", Attribute),
        ("if", If), ("else", Else), ("for", For), ("while", While), ("do", Do), ("switch", Switch), ("case", Case),
        ("default", Default), ("goto", Goto), ("break", Break), ("continue", Continue), ("return", Return),
        ("__asm __asm__", Asm), ("_Static_assert", StaticAssert), ("__extension__", Keyword::EXTENSION),
        ("true", Expression(Kind::Boolean(true))), ("false", Expression(Kind::Boolean(false))),
        ("__func__ __FUNCTION__ __PRETTY_FUNCTION__", Expression(Kind::FunctionName)),
        ("sizeof", Expression(Kind::Sizeof)), ("_Alignof __alignof __alignof__", Expression(Kind::Alignof)),
        ("vec_step", Expression(Kind::VecStep)), ("_Generic", Expression(Kind::GenericSelection)),
        ("__builtin_offsetof", Expression(Kind::Offsetof)), ("__builtin_astype", Expression(Kind::AsType)),
        ("__builtin_convertvector", Expression(Kind::ConvertVector)),
        ("__builtin_types_compatible_p", Expression(Kind::TypesCompatible)),
    ]
};

/// The keyword of each symbol, by its index.
pub fn by_symbol(symbols: &Symbols, has_generic_space: bool) -> Vec<Option<Keyword>> {
    let mut table = vec![None; symbols.count()];
    let specifiers =
        SPECIFIERS.iter().filter(|(_, own)| has_generic_space || *own != Specifier::Space(AddressSpace::Generic));
    for (spellings, keyword) in
        specifiers.map(|&(words, own)| (words, Keyword::Specifier(own))).chain(OTHERS.iter().copied())
    {
        for symbol in spellings.split(' ').filter_map(|spelling| symbols.find(spelling)) {
            table[symbol.index()] = Some(keyword);
        }
    }
    table
}
