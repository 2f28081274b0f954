//! C++'s types, interned, and the type of C's that each is lowered to.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Checked, ClassId, Cxx, EnumId, error};
use crate::builtins::Element;
use crate::ir::AddressSpace;
use crate::opencl::cxx::syntax::{CONST, Scalar, VOLATILE};
use crate::opencl::types::{Arithmetic, Qualified, Qualifiers, TypeId};
use crate::source::Span;

/// A type with its qualifiers. Those of an array apply to its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ty {
    id: u32,
    pub qualifiers: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind<'a> {
    Void,
    /// That of `nullptr`.
    Null,
    Scalar(Scalar),
    Enumeration(EnumId),
    Class(ClassId),
    Pointer(Ty),
    Reference {
        to: Ty,
        is_rvalue: bool,
    },
    /// The class, which has the qualifiers of a function's `*this`, and the type of the member.
    MemberPointer(Ty, Ty),
    Array(Ty, Option<u32>),
    /// With the index of the variable that holds its length.
    VariableArray(Ty, u32),
    /// The result, and the index of the list of parameters.
    Function(Ty, u32),
    /// Stands for a template's parameter, by its position, while templates are compared or a name is mangled.
    Parameter(u32),
    /// `typename T::name`, where `T` holds a `Parameter`.
    Dependent(Ty, &'a str),
}

const SCALARS: [(Scalar, Element, &str, &str); 16] = [
    (Scalar::Bool, Element::Bool, "bool", "b"),
    (Scalar::Char, Element::Char, "char", "c"),
    (Scalar::SignedChar, Element::Char, "signed char", "a"),
    (Scalar::UnsignedChar, Element::UChar, "unsigned char", "h"),
    (Scalar::Short, Element::Short, "short", "s"),
    (Scalar::UnsignedShort, Element::UShort, "unsigned short", "t"),
    (Scalar::Int, Element::Int, "int", "i"),
    (Scalar::UnsignedInt, Element::UInt, "unsigned int", "j"),
    (Scalar::Long, Element::Long, "long", "l"),
    (Scalar::UnsignedLong, Element::ULong, "unsigned long", "m"),
    (Scalar::LongLong, Element::Long, "long long", "x"),
    (Scalar::UnsignedLongLong, Element::ULong, "unsigned long long", "y"),
    (Scalar::Half, Element::Half, "_Float16", "DF16_"),
    (Scalar::Float, Element::Float, "float", "f"),
    (Scalar::Double, Element::Double, "double", "d"),
    (Scalar::LongDouble, Element::Double, "long double", "e"),
];

impl Scalar {
    pub(super) fn of(element: Element) -> Option<Self> {
        SCALARS.iter().find(|row| row.1 == element).map(|row| row.0)
    }

    pub(super) fn element(self) -> Element {
        SCALARS[self as usize].1
    }

    pub(super) fn name(self) -> &'static str {
        SCALARS[self as usize].2
    }

    pub(super) fn mangled(self) -> &'static str {
        SCALARS[self as usize].3
    }

    pub(super) fn is_float(self) -> bool {
        self.element().is_float()
    }

    pub(super) fn promoted(self) -> Self {
        if self.element().promoted() == self.element() { self } else { Scalar::Int }
    }

    /// The type of the usual arithmetic conversions.
    pub(super) fn common(self, other: Self) -> Self {
        match (self.promoted(), other.promoted()) {
            (Scalar::LongLong, Scalar::UnsignedLong) | (Scalar::UnsignedLong, Scalar::LongLong) => {
                Scalar::UnsignedLongLong
            }
            (a, b) if a as u8 > b as u8 => a,
            (_, b) => b,
        }
    }
}

impl Ty {
    pub const VOID: Ty = Ty { id: SCALARS.len() as u32, qualifiers: 0 };
    pub const NULL: Ty = Ty { id: SCALARS.len() as u32 + 1, qualifiers: 0 };
    pub const BOOL: Ty = Ty::of(Scalar::Bool);
    pub const INT: Ty = Ty::of(Scalar::Int);

    pub const fn of(scalar: Scalar) -> Ty {
        Ty { id: scalar as u32, qualifiers: 0 }
    }

    pub fn plain(self) -> Ty {
        Ty { qualifiers: 0, ..self }
    }

    pub fn without(self, qualifiers: u8) -> Ty {
        Ty { qualifiers: self.qualifiers & !qualifiers, ..self }
    }

    pub fn is_const(self) -> bool {
        self.qualifiers & CONST != 0
    }

    /// Whether it has every qualifier that `other` has.
    pub fn covers(self, other: Ty) -> bool {
        other.qualifiers & !self.qualifiers == 0
    }
}

struct Entry<'a> {
    kind: Kind<'a>,
    /// The size of its spelling, which bounds the work of any walk over it.
    parts: u32,
    is_dependent: bool,
    lowered: Option<TypeId>,
}

pub(super) struct TypeTable<'a> {
    entries: Vec<Entry<'a>>,
    ids: FxHashMap<Kind<'a>, u32>,
    lists: Vec<Rc<[Ty]>>,
    list_ids: FxHashMap<Rc<[Ty]>, u32>,
}

impl Default for TypeTable<'_> {
    fn default() -> Self {
        let kinds = SCALARS.iter().map(|row| Kind::Scalar(row.0)).chain([Kind::Void, Kind::Null]);
        let entries = kinds.clone().map(|kind| Entry { kind, parts: 1, is_dependent: false, lowered: None }).collect();
        Self { entries, ids: kinds.zip(0..).collect(), lists: Vec::new(), list_ids: FxHashMap::default() }
    }
}

impl<'a> Cxx<'a> {
    pub(super) fn kind(&self, ty: Ty) -> Kind<'a> {
        self.types.entries[ty.id as usize].kind
    }

    pub(super) fn parts(&self, ty: Ty) -> u32 {
        self.types.entries[ty.id as usize].parts
    }

    pub(super) fn is_dependent(&self, ty: Ty) -> bool {
        self.types.entries[ty.id as usize].is_dependent
    }

    pub(super) fn intern(&mut self, kind: Kind<'a>) -> Ty {
        if let Some(&id) = self.types.ids.get(&kind) {
            return Ty { id, qualifiers: 0 };
        }
        let mut inner = Vec::new();
        let mut is_dependent = matches!(kind, Kind::Parameter(_));
        match kind {
            Kind::Pointer(to) | Kind::Reference { to, .. } | Kind::Array(to, _) | Kind::Dependent(to, _) => {
                inner.push(to)
            }
            Kind::MemberPointer(class, member) => inner.extend([class, member]),
            Kind::Function(result, list) => inner.extend(self.parameter_list(list).iter().chain([&result])),
            Kind::Class(id) => {
                is_dependent = self[id].arguments().iter().fold(false, |any, it| it.add_types(&mut inner) | any)
            }
            _ => {}
        }
        is_dependent |= inner.iter().any(|&ty| self.is_dependent(ty));
        let parts = inner.iter().fold(1u32, |sum, &ty| sum.saturating_add(self.parts(ty)));
        let id = self.types.entries.len() as u32;
        self.types.entries.push(Entry { kind, parts, is_dependent, lowered: None });
        self.types.ids.insert(kind, id);
        Ty { id, qualifiers: 0 }
    }

    pub(super) fn parameter_list(&self, list: u32) -> Rc<[Ty]> {
        self.types.lists[list as usize].clone()
    }

    pub(super) fn function_type(&mut self, result: Ty, parameters: Rc<[Ty]>) -> Ty {
        let TypeTable { lists, list_ids, .. } = &mut self.types;
        let list = *list_ids.entry(parameters.clone()).or_insert_with(|| {
            lists.push(parameters);
            lists.len() as u32 - 1
        });
        self.intern(Kind::Function(result, list))
    }

    /// References and functions take no qualifiers.
    pub(super) fn qualify(&self, ty: Ty, qualifiers: u8) -> Ty {
        match self.kind(ty) {
            Kind::Reference { .. } | Kind::Function(..) => ty,
            _ => Ty { qualifiers: ty.qualifiers | qualifiers, ..ty },
        }
    }

    pub(super) fn pointer_to(&mut self, pointee: Ty) -> Ty {
        self.intern(Kind::Pointer(pointee))
    }

    /// A reference to a reference collapses.
    pub(super) fn reference_to(&mut self, to: Ty, is_rvalue: bool) -> Ty {
        match self.kind(to) {
            Kind::Reference { to, is_rvalue: inner } => {
                self.intern(Kind::Reference { to, is_rvalue: is_rvalue && inner })
            }
            _ => self.intern(Kind::Reference { to, is_rvalue }),
        }
    }

    pub(super) fn array_of(&mut self, element: Ty, length: Option<u32>) -> Ty {
        Ty { qualifiers: element.qualifiers, ..self.intern(Kind::Array(element.plain(), length)) }
    }

    /// The type and number of an array's elements.
    pub(super) fn as_array(&self, ty: Ty) -> Option<(Ty, Option<u32>)> {
        match self.kind(ty) {
            Kind::Array(element, length) => Some((self.qualify(element, ty.qualifiers), length)),
            Kind::VariableArray(element, _) => Some((self.qualify(element, ty.qualifiers), None)),
            _ => None,
        }
    }

    pub(super) fn innermost_element(&self, ty: Ty) -> Ty {
        std::iter::successors(Some(ty), |&ty| Some(self.as_array(ty)?.0)).last().unwrap_or(ty)
    }

    pub(super) fn pointee(&self, ty: Ty) -> Option<Ty> {
        if let Kind::Pointer(pointee) = self.kind(ty) { Some(pointee) } else { None }
    }

    pub(super) fn referent(&self, ty: Ty) -> Option<Ty> {
        if let Kind::Reference { to, .. } = self.kind(ty) { Some(to) } else { None }
    }

    pub(super) fn as_class(&self, ty: Ty) -> Option<ClassId> {
        if let Kind::Class(id) = self.kind(ty) { Some(id) } else { None }
    }

    pub(super) fn is_function(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Function(..))
    }

    /// The scalar that a number or an unscoped enumeration is in arithmetic.
    pub(super) fn arithmetic(&self, ty: Ty) -> Option<Scalar> {
        match self.kind(ty) {
            Kind::Enumeration(id) if self[id].syntax.is_scoped => None,
            Kind::Enumeration(id) => Some(self[id].promoted),
            _ => self.representation(ty),
        }
    }

    /// The scalar that holds a number or any enumeration.
    pub(super) fn representation(&self, ty: Ty) -> Option<Scalar> {
        match self.kind(ty) {
            Kind::Scalar(scalar) => Some(scalar),
            Kind::Enumeration(id) => Some(self[id].underlying),
            _ => None,
        }
    }

    /// The type of a value that is read or passed: an array or function becomes a pointer, and qualifiers go.
    pub(super) fn decayed(&mut self, ty: Ty) -> Ty {
        match self.as_array(ty) {
            Some((element, _)) => self.pointer_to(element),
            None if self.is_function(ty) => self.pointer_to(ty),
            None => ty.plain(),
        }
    }

    pub(super) fn size_type(&self) -> Ty {
        Ty::of(if self.c.types().pointer_bytes == 8 { Scalar::UnsignedLong } else { Scalar::UnsignedInt })
    }

    /// Every pointer and reference is generic. A pointer to a function or a member is a number.
    pub(super) fn lower(&mut self, ty: Ty, span: Span) -> Checked<TypeId> {
        if let Some(lowered) = self.types.entries[ty.id as usize].lowered {
            return Ok(lowered);
        }
        let lowered = match self.kind(ty) {
            Kind::Void => TypeId::VOID,
            Kind::Null => {
                self.c.program.types.pointer_to(Qualified::from(TypeId::VOID).in_space(AddressSpace::Generic))
            }
            Kind::Scalar(scalar) => TypeId::of(scalar.element()),
            Kind::Enumeration(id) => return Ok(TypeId::of(self[id].underlying.element())),
            Kind::Class(id) => self[id].lowered,
            Kind::Pointer(to) | Kind::Reference { to, .. } if self.is_function(to) => {
                self.lower(self.size_type(), span)?
            }
            Kind::Pointer(to) | Kind::Reference { to, .. } => {
                let pointee = self.nested(span, |cxx| cxx.lower_in(to, AddressSpace::Generic, span))?;
                self.c.program.types.pointer_to(pointee)
            }
            Kind::MemberPointer(..) => self.lower(self.size_type(), span)?,
            Kind::VariableArray(..) => self.c.array_of(TypeId::CHAR, Some(0), span),
            Kind::Array(element, length) => {
                let element = self.nested(span, |cxx| cxx.lower_complete(element, span))?;
                let array = self.c.array_of(element, length.map(i128::from), span);
                self.confirm(array)?
            }
            Kind::Function(..) | Kind::Parameter(_) | Kind::Dependent(..) => {
                return Err(error(span, format!("there is no value of type {}", self.describe(ty))));
            }
        };
        self.types.entries[ty.id as usize].lowered = Some(lowered);
        Ok(lowered)
    }

    pub(super) fn lower_in(&mut self, ty: Ty, space: AddressSpace, span: Span) -> Checked<Qualified> {
        let (is_const, is_volatile) = (ty.is_const(), ty.qualifiers & VOLATILE != 0);
        let qualifiers = Qualifiers { is_const, is_volatile, is_restrict: false, space: Some(space) };
        Ok(Qualified { ty: self.lower(ty, span)?, qualifiers })
    }

    /// For a type whose size is needed.
    pub(super) fn lower_complete(&mut self, ty: Ty, span: Span) -> Checked<TypeId> {
        if let Kind::Class(id) = self.kind(ty) {
            self.complete(id, span)?;
        }
        let lowered = self.lower(ty, span)?;
        match self.c.types().is_complete(lowered) {
            true => Ok(lowered),
            false => Err(error(span, format!("the type {} is incomplete here", self.describe(ty)))),
        }
    }
}
