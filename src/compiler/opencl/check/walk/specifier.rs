//! Declaration specifiers: the type that they name, and what they say of the things declared.

use super::{Abandoned, Checked, Walker};
use crate::builtins::{Access, Element};
use crate::ir::AddressSpace;
use crate::opencl::check::{Attribute, AttributeKind, Meaning};
use crate::opencl::syntax::{Kind, Node, Specifier, StorageClass};
use crate::opencl::types::{Alias, Qualified, Qualifiers, TypeId};
use crate::source::Span;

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
    /// From a keyword such as `int`, a typedef name, a tag or `typeof`.
    base: Option<Qualified>,
    is_typeof: bool,
    shorts: u32,
    longs: u32,
    is_signed: Option<bool>,
    /// Whether one of them has been reported as an unknown type.
    has_unknown_name: bool,
    qualifiers: Qualifiers,
    access: Option<(Access, Span)>,
}

impl TypeWords {
    fn has_modifiers(&self) -> bool {
        self.shorts + self.longs > 0 || self.is_signed.is_some()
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

    /// How clang spells that integer, where that differs from the element's name.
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

impl Walker<'_, '_> {
    /// `attributes` are those that came before the specifiers.
    pub(super) fn specifiers(&mut self, node: &Node, attributes: Vec<Attribute>) -> Checked<Specifiers> {
        let (ty, span) = (TypeId::ERROR.into(), self.span(node));
        let mut all =
            Specifiers { ty, class: None, is_inline: false, is_kernel: false, has_tag: false, attributes, span };
        let mut words = TypeWords::default();
        for part in self.parts(node) {
            match part.kind {
                Kind::Specifier(specifier) => self.keyword_specifier(specifier, part, &mut all, &mut words),
                Kind::TypedefName => self.typedef_name(part, &mut words),
                Kind::Tagged(kind) => {
                    all.has_tag = true;
                    words.base = Some(self.tagged_type(kind, part)?.into());
                }
                Kind::Typeof => (words.base, words.is_typeof) = (Some(self.type_of(part)?), true),
                Kind::Alignas => all.attributes.extend(self.alignas(part)?),
                _ => self.attributes(part, &mut all.attributes)?,
            }
        }
        self.finish(node)?;
        all.ty = self.specified_type(&words, span)?;
        all.ty.ty = self.check.vectorized(all.ty.ty, &all.attributes);
        Ok(all)
    }

    #[inline(never)]
    fn keyword_specifier(&mut self, specifier: Specifier, node: &Node, all: &mut Specifiers, words: &mut TypeWords) {
        let span = self.first_span(node);
        let mut conflicts = false;
        match specifier {
            Specifier::Basic(element) => words.base = Some(TypeId::of(element).into()),
            Specifier::Short => words.shorts += 1,
            Specifier::Long => words.longs += 1,
            Specifier::Signed => conflicts = words.is_signed.replace(true) == Some(false),
            Specifier::Unsigned => conflicts = words.is_signed.replace(false) == Some(true),
            Specifier::Const | Specifier::Volatile | Specifier::Restrict | Specifier::Space(_) => {
                self.add_qualifier(specifier, span, &mut words.qualifiers)
            }
            Specifier::Access(access) => {
                conflicts = words.access.replace((access, span)).is_some_and(|(own, _)| own != access)
            }
            Specifier::Class(class) => conflicts = all.class.replace(class).is_some_and(|own| own != class),
            Specifier::ForbiddenClass => {
                self.check.error(span, format!("OpenCL C does not support the '{}' storage class", self.text(node)))
            }
            Specifier::Inline => all.is_inline = true,
            Specifier::Kernel => all.is_kernel = true,
            Specifier::Noreturn => all.attributes.push(Attribute { kind: AttributeKind::NoReturn, span }),
        }
        if conflicts {
            self.check.error(span, format!("'{}' conflicts with an earlier specifier", self.text(node)));
        }
    }

    /// Adds `const`, `volatile`, `restrict` or an address space.
    pub(super) fn add_qualifier(&mut self, qualifier: Specifier, span: Span, out: &mut Qualifiers) {
        out.is_const |= qualifier == Specifier::Const;
        out.is_volatile |= qualifier == Specifier::Volatile;
        out.is_restrict |= qualifier == Specifier::Restrict;
        if let Specifier::Space(space) = qualifier
            && out.space.replace(space).is_some_and(|own| own != space)
        {
            self.check.error(span, "multiple address spaces specified for type");
        }
    }

    fn typedef_name(&mut self, node: &Node, words: &mut TypeWords) {
        let name = self.name(node);
        self.check.scopes.note_use(name);
        if let Some(Meaning::Typedef(ty)) = self.check.scopes.meaning(name.symbol) {
            words.base = Some(ty);
        } else {
            self.check.unknown_type(name);
            words.has_unknown_name = true;
        }
    }

    #[inline(never)]
    fn specified_type(&mut self, words: &TypeWords, span: Span) -> Checked<Qualified> {
        let mut ty = if words.has_unknown_name {
            TypeId::ERROR.into()
        } else if words.has_modifiers() {
            self.modified_type(words, span)?.into()
        } else {
            // A missing type is a syntax error, which has been reported.
            words.base.unwrap_or(TypeId::ERROR.into())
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

    fn modified_type(&mut self, words: &TypeWords, span: Span) -> Checked<TypeId> {
        let Some(element) = words.modified() else {
            self.check.error(span, "these type specifiers cannot be combined");
            return Err(Abandoned);
        };
        if words.longs == 2 {
            self.check.warn(span, "OpenCL C reserves 'long long'; here it is 'long', but clang makes it 128 bits");
        }
        let (ty, types) = (TypeId::of(element), &mut self.check.program.types);
        Ok(words.spelling(element).map_or(ty, |own| types.alias(ty, Alias::Keywords(own), None)))
    }

    fn type_of(&mut self, node: &Node) -> Checked<Qualified> {
        let (mut ty, _) = self.unevaluated_operand(node)?;
        self.finish(node)?;
        // Every variable has an address space, but the default one is not part of its type as written.
        ty.qualifiers.space.take_if(|space| *space == AddressSpace::Private);
        Ok(ty)
    }
}
