//! Declaration specifiers: the words before a declarator, in any order.

use super::{Keyword, Parsed, Parser, Specifier};
use crate::compiler::builtins::{Access, Element};
use crate::compiler::ir::AddressSpace;
use crate::compiler::opencl::check::{Attribute, AttributeKind, Meaning, StorageClass};
use crate::compiler::opencl::types::{Alias, Qualified, Qualifiers, TypeId};
use crate::compiler::preprocess::Punct;
use crate::compiler::source::Span;

pub(super) struct Specifiers {
    pub ty: Qualified,
    pub class: Option<StorageClass>,
    pub is_inline: bool,
    pub is_kernel: bool,
    /// Whether the type was written with `struct`, `union` or `enum`.
    pub has_tag: bool,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

/// The words that make up the type, so far.
#[derive(Default)]
struct TypeWords {
    /// A keyword such as `int`, a typedef, a tag or `typeof`.
    base: Option<Qualified>,
    is_typeof: bool,
    shorts: u32,
    longs: u32,
    is_signed: Option<bool>,
    /// Whether a name has been reported as no type, which the type may yet follow.
    has_unknown: bool,
    qualifiers: Qualifiers,
    access: Option<(Access, Span)>,
}

impl TypeWords {
    fn has_modifiers(&self) -> bool {
        self.shorts + self.longs > 0 || self.is_signed.is_some()
    }

    fn has_type(&self) -> bool {
        self.base.is_some() || self.has_modifiers()
    }

    /// The integer that `short`, `long`, `signed` and `unsigned` make of the base.
    fn modified(&self) -> Option<Element> {
        let bits = match (self.base.map_or(TypeId::INT, |base| base.ty), self.shorts, self.longs) {
            (TypeId::CHAR, 0, 0) => 8,
            (TypeId::INT, 1, 0) => 16,
            (TypeId::INT, 0, 0) => 32,
            (TypeId::INT, 0, 1 | 2) => 64,
            _ => return None,
        };
        Some(Element::integer(bits, self.is_signed.unwrap_or(true)))
    }

    /// How clang spells that integer, unless it is by the element's name.
    fn spelling(&self, element: Element) -> Option<&'static str> {
        Some(match (element, self.longs) {
            (Element::Char, _) => "signed char",
            (Element::UChar, _) => "unsigned char",
            (Element::UShort, _) => "unsigned short",
            (Element::UInt, _) => "unsigned int",
            (Element::ULong, 1) => "unsigned long",
            (Element::ULong, _) => "unsigned long long",
            (Element::Long, 2) => "long long",
            _ => return None,
        })
    }
}

impl Parser<'_, '_> {
    /// `attributes` are those that have been read already.
    pub(super) fn specifiers(&mut self, attributes: Vec<Attribute>) -> Parsed<Specifiers> {
        let (ty, span) = (TypeId::ERROR.into(), self.span());
        let mut all =
            Specifiers { ty, class: None, is_inline: false, is_kernel: false, has_tag: false, attributes, span };
        let mut words = TypeWords::default();
        loop {
            if let Some(specifier) = self.specifier() {
                // After a definition that lacks its `;`, the next declaration starts.
                if all.has_tag && self.is_type_word(specifier) && self.starts_line() {
                    break;
                }
                self.keyword_specifier(specifier, &mut all, &mut words)?;
            } else if !self.eat_keyword(Keyword::Extension) && (words.has_type() || !self.named_type(&mut words)) {
                break;
            }
        }
        all.span = self.since(span);
        all.ty = self.specified_type(&words, all.span)?;
        all.ty.ty = self.check.vectorized(all.ty.ty, &all.attributes);
        Ok(all)
    }

    fn is_type_word(&self, specifier: Specifier) -> bool {
        use Specifier::*;
        matches!(specifier, Basic(_) | Short | Long | Signed | Unsigned | Tag(_) | Kernel)
    }

    fn keyword_specifier(&mut self, specifier: Specifier, all: &mut Specifiers, words: &mut TypeWords) -> Parsed<()> {
        let (token, span) = (self.token(), self.span());
        let base = match specifier {
            Specifier::Attribute => return self.attributes(&mut all.attributes),
            Specifier::Alignas => return self.alignas().map(|aligned| all.attributes.extend(aligned)),
            Specifier::Typeof => {
                words.is_typeof = true;
                self.type_of()?
            }
            Specifier::Tag(kind) => {
                all.has_tag = true;
                self.tagged_type(kind)?.into()
            }
            Specifier::Basic(element) => {
                self.advance();
                TypeId::of(element).into()
            }
            _ => {
                self.plain_specifier(specifier, all, words);
                return Ok(());
            }
        };
        if words.base.replace(base).is_some() {
            let word = self.spelling(token);
            let reason = if word == "half" { ", and being a type it cannot be a name" } else { "" };
            return Err(self.fail(span, format!("'{word}' cannot be combined with the type before it{reason}")));
        }
        Ok(())
    }

    /// A specifier that is one word, and no type by itself.
    fn plain_specifier(&mut self, specifier: Specifier, all: &mut Specifiers, words: &mut TypeWords) {
        let word = self.spelling(self.token());
        if self.qualifier(&mut words.qualifiers) {
            return;
        }
        let span = self.advance();
        let mut conflicts = false;
        match specifier {
            Specifier::Short => words.shorts += 1,
            Specifier::Long => words.longs += 1,
            Specifier::Signed => conflicts = words.is_signed.replace(true) == Some(false),
            Specifier::Unsigned => conflicts = words.is_signed.replace(false) == Some(true),
            Specifier::Access(access) => {
                conflicts = words.access.replace((access, span)).is_some_and(|(own, _)| own != access)
            }
            Specifier::Class(class) => conflicts = all.class.replace(class).is_some_and(|own| own != class),
            Specifier::ForbiddenClass => {
                self.check.error(span, format!("OpenCL C does not support the '{word}' storage class"))
            }
            Specifier::Inline => all.is_inline = true,
            Specifier::Kernel => all.is_kernel = true,
            Specifier::Noreturn => all.attributes.push(Attribute { kind: AttributeKind::NoReturn, span }),
            _ => {}
        }
        if conflicts {
            self.check.error(span, format!("'{word}' conflicts with an earlier specifier"));
        }
    }

    /// Reads `const`, `volatile`, `restrict` or an address space, if one is next.
    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers) -> bool {
        match self.specifier() {
            Some(Specifier::Const) => qualifiers.is_const = true,
            Some(Specifier::Volatile) => qualifiers.is_volatile = true,
            Some(Specifier::Restrict) => qualifiers.is_restrict = true,
            Some(Specifier::Space(space)) => {
                if qualifiers.space.replace(space).is_some_and(|own| own != space) {
                    self.check.error(self.span(), "multiple address spaces specified for type");
                }
            }
            _ => return false,
        }
        self.advance();
        true
    }

    /// Reads a typedef's name, or a name that stands where only a type could.
    fn named_type(&mut self, words: &mut TypeWords) -> bool {
        let Some(name) = self.name_of(self.token()) else { return false };
        let next = self.peek(1);
        if let Some(Meaning::Typedef(ty)) = self.meaning_of(self.token()) {
            words.base = Some(ty);
        } else if self.name_of(next).is_some()
            || self.starts_type(next)
            || next.is(Punct::Star)
            || next.is(Punct::RParen)
        {
            self.check.unknown_type(name);
            words.has_unknown = true;
        } else {
            return false;
        }
        self.advance();
        true
    }

    fn specified_type(&mut self, words: &TypeWords, span: Span) -> Parsed<Qualified> {
        let mut ty = match (words.base, words.has_modifiers()) {
            _ if words.has_unknown => TypeId::ERROR.into(),
            (Some(base), false) => base,
            (None, false) => {
                let Some(name) = self.name_of(self.token()) else { return Err(self.expected_name("a type")) };
                self.check.error(name.span, format!("expected a type before '{}'", self.check.text(name.symbol)));
                TypeId::ERROR.into()
            }
            (_, true) => {
                let element =
                    words.modified().ok_or_else(|| self.fail(span, "these type specifiers cannot be combined"))?;
                if words.longs == 2 {
                    self.check
                        .warn(span, "OpenCL C reserves 'long long'; here it is 'long', but clang makes it 128 bits");
                }
                let (ty, types) = (TypeId::of(element), &mut self.check.program.types);
                words.spelling(element).map_or(ty, |own| types.alias(ty, Alias::Keywords(own), None)).into()
            }
        };
        ty.ty = self.check.supported(ty.ty, span);
        if !words.is_typeof && self.check.is_double(ty.ty) {
            self.check.note_named_double(span);
        }
        if let Some((access, at)) = words.access {
            ty.ty = self.check.with_access(ty.ty, access, at);
        }
        Ok(self.check.qualify(ty, words.qualifiers, span))
    }

    /// `typeof ( type-name | expression )`
    fn type_of(&mut self) -> Parsed<Qualified> {
        self.advance();
        let mut ty = self.parenthesized(|parser| {
            if parser.starts_type(parser.token()) {
                return parser.type_name();
            }
            parser.nested(|parser| parser.dead_if(true, Self::expression)).map(|id| parser.check.program[id].ty)
        })?;
        // Every variable has a space, and the default one is no part of how its type is written.
        ty.qualifiers.space.take_if(|space| *space == AddressSpace::Private);
        Ok(ty)
    }
}
