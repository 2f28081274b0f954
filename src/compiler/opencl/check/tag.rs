//! Structs, unions and enumerations.

use rustc_hash::FxHashMap;

use super::{Attribute, AttributeKind, Checker, Declaration, Fact, Meaning, Name, TagKind};
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::opencl::limits::MAX_OBJECT_BYTES;
use crate::opencl::types::{Alias, Arithmetic, Member, TypeId, TypeKind};
use crate::source::Span;

/// The enumerators so far.
#[derive(Default)]
pub struct Enumeration {
    /// From `enum E : type`.
    fixed: Option<Element>,
    next: i128,
    least: i128,
    greatest: i128,
    all: Vec<i128>,
}

/// The narrowest integer type of at least `bits` bits that holds both values.
fn narrowest_integer(least: i128, greatest: i128, bits: u32) -> Element {
    let holds = |element: &Element| {
        let mask = u64::MAX >> (64 - element.width());
        [least, greatest].iter().all(|&value| element.integer_value(value as u64 & mask) == value)
    };
    let widths = [8, 16, 32, 64].into_iter().filter(|&width| width >= bits);
    widths.map(|width| Element::integer(width, least < 0)).find(holds).unwrap_or(Element::Long)
}

impl<'a> Checker<'a> {
    /// The type that a tag names. If `declares`, as in `struct S {…}` or `struct S;`, tags of outer scopes are ignored.
    pub fn tagged_type(&mut self, kind: TagKind, name: Option<Name>, declares: bool, span: Span) -> TypeId {
        let known = name.and_then(|name| self.scopes.find_tag(name.symbol));
        if let Some(&binding) = known.filter(|binding| !declares || self.scopes.is_in_this_scope(binding))
            && let Meaning::Tag(own, ty) = binding.meaning
        {
            if own == kind {
                let fact = if declares { Fact::Redeclares(binding.name.span) } else { Fact::Uses(binding.name.span) };
                self.scopes.note(Name { span, ..binding.name }, fact);
                return ty;
            }
            let message = format!("'{}' is not {}'s tag", self.text(binding.name.symbol), kind.keyword());
            self.report(Diagnostic::error(span, message).with_note(binding.name.span, "it is declared here"));
            return TypeId::ERROR;
        }
        let tag = name.map(|name| self.text(name.symbol));
        let ty = match kind {
            TagKind::Enum => self.program.types.alias(TypeId::of(Element::UInt), Alias::Enumeration(tag), None),
            _ => self.program.types.new_record(tag, kind == TagKind::Union, span),
        };
        name.into_iter().for_each(|name| self.scopes.bind(name, Meaning::Tag(kind, ty)));
        ty
    }

    pub fn field(&mut self, declaration: &Declaration) -> Member<'a> {
        let (mut ty, span) = (declaration.ty, declaration.span);
        if ty.qualifiers.space.take().is_some() {
            self.error(span, "field may not be qualified with an address space");
        }
        let element = self.types().innermost_element(ty.ty);
        if matches!(self.types().kind(element), TypeKind::Basic(Element::Image(..) | Element::Sampler | Element::Event))
        {
            self.error(span, format!("a field cannot have type {}", self.types().describe(element)));
        }
        if !self.is_storable(ty.ty, "field", span) {
            ty.ty = TypeId::ERROR;
        }
        let name = declaration.name.map_or("", |name| self.text(name.symbol));
        let is_packed = Attribute::has(&declaration.attributes, AttributeKind::Packed);
        Member { name, ty, span, align: Attribute::alignment(&declaration.attributes), is_packed }
    }

    pub fn define_record(&mut self, ty: TypeId, mut members: Vec<Member<'a>>, attributes: &[Attribute], span: Span) {
        let TypeKind::Record(id) = self.types().kind(ty) else { return };
        let record = self.types().record(id);
        if record.is_complete {
            let error = Diagnostic::error(span, format!("redefinition of {}", self.types().describe(ty)));
            return self.report(error.with_note(record.span, "previous definition is here"));
        }
        self.check_members(&members);
        if Attribute::has(attributes, AttributeKind::Packed) {
            members.iter_mut().for_each(|member| member.is_packed = true);
        }
        if !self.program.types.complete_record(id, &members, Attribute::alignment(attributes), self.max_field_align) {
            self.error(
                span,
                format!("{} is too large: the limit is {MAX_OBJECT_BYTES} bytes", self.types().describe(ty)),
            );
        }
    }

    fn check_members(&mut self, members: &[Member<'a>]) {
        let mut seen = FxHashMap::default();
        for (position, member) in members.iter().enumerate() {
            let names: Vec<&str> = match self.types().as_record(member.ty.ty) {
                Some(inner) if member.name.is_empty() => inner.field_by_name.keys().copied().collect(),
                _ => vec![member.name],
            };
            for name in names {
                if let Some(previous) = seen.insert(name, member.span) {
                    let error = Diagnostic::error(member.span, format!("duplicate member '{name}'"));
                    self.report(error.with_note(previous, "previous declaration is here"));
                }
            }
            if position + 1 < members.len() && matches!(self.types().kind(member.ty.ty), TypeKind::Array(_, None)) {
                self.error(member.span, "an array of unknown length must be the last member");
            }
        }
    }

    pub fn begin_enumeration(&mut self, fixed_type: Option<TypeId>, span: Span) -> Enumeration {
        let fixed = fixed_type.and_then(|ty| self.types().integer(ty));
        if fixed.is_none() && fixed_type.is_some_and(|ty| ty != TypeId::ERROR) {
            self.error(span, "an enumeration's type must be an integer");
        }
        Enumeration { fixed, ..Enumeration::default() }
    }

    pub fn enumerator(&mut self, enumeration: &mut Enumeration, name: Name, value: Option<i128>) {
        let value = value.unwrap_or(enumeration.next);
        enumeration.next = value + 1;
        enumeration.all.push(value);
        enumeration.least = enumeration.least.min(value);
        enumeration.greatest = enumeration.greatest.max(value);
        let element = if i32::try_from(value).is_ok() { Element::Int } else { narrowest_integer(value, value, 32) };
        self.bind_new(name, Meaning::Enumerator(TypeId::of(enumeration.fixed.unwrap_or(element)), value as u64));
    }

    pub fn define_enumeration(&mut self, name: Option<Name>, values: &Enumeration, attributes: &[Attribute]) -> TypeId {
        let bits = if Attribute::has(attributes, AttributeKind::Packed) { 8 } else { 32 };
        let integer = TypeId::of(values.fixed.unwrap_or(narrowest_integer(values.least, values.greatest, bits)));
        let alias = Alias::Enumeration(name.map(|name| self.text(name.symbol)));
        let ty = self.program.types.alias(integer, alias, Attribute::alignment(attributes));
        self.enumerations.insert(ty, values.all[..].into());
        self.mark_enumeration(ty, values.all.len());
        name.into_iter().for_each(|name| self.scopes.bind(name, Meaning::Tag(TagKind::Enum, ty)));
        ty
    }
}
