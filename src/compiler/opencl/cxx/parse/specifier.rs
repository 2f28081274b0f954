//! What comes before a declarator: the type, keywords such as `static` and `__shared__`, and attributes.

use std::rc::Rc;

use super::declaration::Place;
use super::names::Context;
use super::{Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::*;

/// The specifiers of a declaration, and the classes and enumerations that they define.
#[derive(Default)]
pub struct Head<'a> {
    pub specifiers: Specifiers<'a>,
    /// `None` before a constructor, destructor or conversion operator.
    pub ty: Option<Rc<Type<'a>>>,
    pub defined: Vec<Declaration<'a>>,
    pub templates: Vec<Vec<TemplateParameter<'a>>>,
}

pub fn flag_named(text: &str) -> Option<Flag> {
    Some(match text {
        "typedef" => Flag::Typedef,
        "static" => Flag::Static,
        "extern" => Flag::Extern,
        "constexpr" => Flag::Constexpr,
        "explicit" => Flag::Explicit,
        "friend" => Flag::Friend,
        "virtual" => Flag::Virtual,
        "mutable" => Flag::Mutable,
        "__global__" => Flag::Global,
        "__device__" => Flag::Device,
        "__managed__" => Flag::Managed,
        "__host__" => Flag::Host,
        "__shared__" => Flag::Shared,
        "__constant__" => Flag::Constant,
        "__forceinline__" => Flag::ForceInline,
        "__noinline__" => Flag::NoInline,
        _ => return None,
    })
}

fn has_no_effect(text: &str) -> bool {
    matches!(
        text,
        "inline" | "__inline" | "__inline__" | "register" | "thread_local" | "__extension__" | "__grid_constant__"
    )
}

fn is_attribute(text: &str) -> bool {
    matches!(
        text,
        "__attribute__" | "alignas" | "__launch_bounds__" | "__declspec" | "__maxnreg__" | "__cluster_dims__"
    )
}

#[rustfmt::skip]
pub fn is_type_word(text: &str) -> bool {
    matches!(text, "void" | "bool" | "char" | "short" | "int" | "long" | "signed" | "unsigned" | "float" | "double"
        | "_Float16" | "__int128" | "wchar_t" | "auto")
}

#[rustfmt::skip]
pub fn is_specifier(text: &str) -> bool {
    is_type_word(text) || flag_named(text).is_some() || has_no_effect(text) || is_attribute(text)
        || matches!(text, "const" | "volatile" | "__volatile__" | "__restrict__" | "__restrict" | "struct" | "class"
            | "union" | "enum" | "typename" | "decltype" | "typeof" | "__typeof__" | "__underlying_type")
}

/// The type that words such as `unsigned long` spell.
pub fn type_of_words<'a>(words: &mut [&str]) -> Option<TypeKind<'a>> {
    use Scalar::*;
    // In this order, the spellings of one type differ only at their ends.
    let order = |word: &str| ["signed", "unsigned", "long", "short"].iter().position(|own| *own == word).unwrap_or(4);
    clscope_base::sort::sort_by_key(words, |word| order(word));
    let (sign, rest) = match &*words {
        [sign @ ("signed" | "unsigned"), rest @ ..] => (Some(*sign == "signed"), rest),
        rest => (None, rest),
    };
    let pick = |signed, unsigned| if sign == Some(false) { unsigned } else { signed };
    Some(TypeKind::Scalar(match (sign, rest) {
        (None, ["void"]) => return Some(TypeKind::Void),
        (None, ["auto"]) => return Some(TypeKind::Auto),
        (_, ["__int128"]) => return Some(TypeKind::Unsupported("'__int128'")),
        (None, ["wchar_t"]) => return Some(TypeKind::Unsupported("'wchar_t'")),
        (None, ["long", "double"]) => LongDouble,
        (None, ["bool"]) => Bool,
        (None, ["_Float16"]) => Half,
        (None, ["float"]) => Float,
        (None, ["double"]) => Double,
        (None, ["char"]) => Char,
        (_, ["char"]) => pick(SignedChar, UnsignedChar),
        (_, ["short"] | ["short", "int"]) => pick(Short, UnsignedShort),
        (_, [] | ["int"]) => pick(Int, UnsignedInt),
        (_, ["long"] | ["long", "int"]) => pick(Long, UnsignedLong),
        (_, ["long", "long"] | ["long", "long", "int"]) => pick(LongLong, UnsignedLongLong),
        _ => return None,
    }))
}

impl<'a> Parser<'a> {
    pub(super) fn specifiers(&mut self, place: Place<'a>, head: &mut Head<'a>) -> Parsed {
        let (start, mut words, mut kind, mut qualifiers, mut is_restrict) = (self.span(), Vec::new(), None, 0, false);
        loop {
            self.attributes(&mut head.specifiers)?;
            let (text, has_type) = (self.text(), kind.is_some() || !words.is_empty());
            match text {
                "const" => qualifiers |= CONST,
                "volatile" | "__volatile__" => qualifiers |= VOLATILE,
                "__restrict__" | "__restrict" => is_restrict = true,
                _ if is_type_word(text) && kind.is_none() => words.push(text),
                _ if has_no_effect(text) => {}
                _ => {
                    if let Some(flag) = flag_named(text) {
                        head.specifiers.set(flag);
                    } else if !has_type && let Some(named) = self.named_type(place, head)? {
                        kind = Some(named);
                        continue;
                    } else {
                        break;
                    }
                }
            }
            self.advance();
        }
        let span = self.span_from(start);
        if !words.is_empty() {
            let invalid = Diagnostic::error(span, format!("'{}' is not a type", words.join(" ")));
            kind = Some(type_of_words(&mut words).ok_or(invalid)?);
        }
        if head.specifiers.has(Flag::Vector) {
            kind = Some(TypeKind::Unsupported("a vector type of GCC's or clang's"));
        }
        head.ty = kind.map(|kind| Rc::new(Type { kind, qualifiers, is_restrict, span }));
        Ok(())
    }

    /// A type that is not spelt with words such as `int`, if one comes next.
    fn named_type(&mut self, place: Place<'a>, head: &mut Head<'a>) -> Parsed<Option<TypeKind<'a>>> {
        Ok(Some(match self.text() {
            "struct" | "class" | "union" => self.nested(|parser| parser.class(place, head))?,
            "enum" => self.enumeration(place, head)?,
            "decltype" | "typeof" | "__typeof__" | "__underlying_type" | "typename" => self.computed_type()?,
            _ if !self.starts_path() => return Ok(None),
            _ => {
                let start = self.position;
                let path = self.path(Context::Declaration)?;
                if self.is_special_member(&path, place) {
                    self.position = start;
                    return Ok(None);
                }
                TypeKind::Named(path)
            }
        }))
    }

    /// Whether the path that was just read is that of a constructor, destructor or conversion operator.
    fn is_special_member(&self, path: &Path, place: Place) -> bool {
        let class = match (path.qualifiers.last(), place) {
            (Some(class), _) => class.name.text,
            (None, Place::Class(class)) => class,
            _ => "",
        };
        let name = path.last.name.text;
        matches!(name, CONVERSION | DESTRUCTOR) || name == class && self.at("(") && self.peek(1).text != "*"
    }

    /// `decltype(…)`, `typename …` and the like.
    pub(super) fn computed_type(&mut self) -> Parsed<TypeKind<'a>> {
        let start = self.span();
        if self.eat("typename") && !self.at("decltype") {
            return self.path(Context::Declaration).map(TypeKind::Named);
        }
        let keyword = self.advance().text;
        let kind = self.between("(", ")", |parser| match keyword {
            "__underlying_type" => parser.nested(Self::type_name).map(TypeKind::Underlying),
            _ if parser.eat("auto") => Ok(TypeKind::DecltypeAuto),
            _ => parser.expression().map(TypeKind::Decltype),
        })?;
        if !self.at("::") {
            return Ok(kind);
        }
        self.path_from(Some(Type::new(kind, start)), Context::Declaration).map(TypeKind::Named)
    }

    pub(super) fn attributes(&mut self, specifiers: &mut Specifiers<'a>) -> Parsed {
        loop {
            if self.at("[") && self.peek(1).text == "[" {
                if self.peek(2).text == "noreturn" {
                    specifiers.set(Flag::NoReturn);
                }
                self.skip_group();
                continue;
            }
            if !is_attribute(self.text()) {
                return Ok(());
            }
            match self.advance().text {
                "alignas" => self.alignment(specifiers)?,
                "__launch_bounds__" => specifiers.launch_bounds = Some(self.call_arguments()?.into()),
                "__attribute__" => {
                    self.expect("(")?;
                    self.between("(", ")", |parser| parser.separated(")", |parser| parser.attribute(specifiers)))?;
                    self.expect(")")?;
                }
                _ => self.skip_group(),
            }
        }
    }

    fn alignment(&mut self, specifiers: &mut Specifiers<'a>) -> Parsed {
        specifiers.alignments.push(self.between("(", ")", |parser| parser.nested(Self::type_or_value))?.into());
        Ok(())
    }

    fn attribute(&mut self, specifiers: &mut Specifiers<'a>) -> Parsed {
        match self.advance().text.trim_matches('_') {
            "aligned" => return self.alignment(specifiers),
            "packed" => specifiers.set(Flag::Packed),
            "always_inline" => specifiers.set(Flag::ForceInline),
            "noinline" => specifiers.set(Flag::NoInline),
            "noreturn" => specifiers.set(Flag::NoReturn),
            "computed" => specifiers.set(Flag::Computed),
            "vector_size" | "ext_vector_type" => specifiers.set(Flag::Vector),
            _ => {}
        }
        if self.at("(") {
            self.skip_group();
        }
        Ok(())
    }
}
