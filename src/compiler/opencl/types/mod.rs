//! OpenCL C's types, interned, with their layout.
//!
//! A [`TypeId`] remembers the typedef that it was written with, for messages and `CL_KERNEL_ARG_TYPE_NAME`, so compare
//! types with [`Types::same`]. Qualifiers are kept outside the type, in [`Qualified`]. For an array, they apply to
//! its elements.

mod element;
mod padding;
mod record;
mod spelling;

pub use element::{Arithmetic, numeric_type_named};
pub use record::{Field, Member, Record, RecordId};
pub use spelling::space_name;

use rustc_hash::FxHashMap;

use crate::builtins::{BuiltinType, Element, Pointee};
use crate::ir::{self, AddressSpace};

/// Room for this many types spares most programs the growing of their tables.
const USUAL_TYPES: usize = 112;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

impl TypeId {
    /// The type of something whose error has been reported. Every rule accepts it, which prevents follow-on errors.
    pub const ERROR: TypeId = TypeId(0);
    pub const VOID: TypeId = TypeId::of(Element::Void);
    pub const BOOL: TypeId = TypeId::of(Element::Bool);
    pub const CHAR: TypeId = TypeId::of(Element::Char);
    pub const INT: TypeId = TypeId::of(Element::Int);

    /// The type of any element but an image, which needs [`Types::intern`].
    pub const fn of(element: Element) -> TypeId {
        TypeId(match element {
            Element::Image(..) => 0,
            Element::Void => 1,
            Element::Bool => 2,
            Element::Char => 3,
            Element::UChar => 4,
            Element::Short => 5,
            Element::UShort => 6,
            Element::Int => 7,
            Element::UInt => 8,
            Element::Long => 9,
            Element::ULong => 10,
            Element::Half => 11,
            Element::Float => 12,
            Element::Double => 13,
            Element::Sampler => 14,
            Element::Event => 15,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// Always present on what a pointer points to, and on a variable.
    pub space: Option<AddressSpace>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Qualified {
    pub ty: TypeId,
    pub qualifiers: Qualifiers,
}

impl From<TypeId> for Qualified {
    fn from(ty: TypeId) -> Self {
        Self { ty, qualifiers: Qualifiers::default() }
    }
}

impl Qualified {
    /// The low six bits are the qualifiers. It takes 31 at most, since 2²⁵ types would not fit in memory.
    pub fn to_bits(self) -> u32 {
        let Qualifiers { is_const, is_volatile, is_restrict, space } = self.qualifiers;
        let flags = u32::from(is_const) | u32::from(is_volatile) << 1 | u32::from(is_restrict) << 2;
        self.ty.0 << 6 | space.map_or(0, |space| space as u32 + 1) << 3 | flags
    }

    #[inline(always)]
    pub fn from_bits(bits: u32) -> Self {
        use AddressSpace::*;
        const SPACES: &[Option<AddressSpace>; 8] =
            &[None, Some(Private), Some(Local), Some(Global), Some(Constant), Some(Generic), None, None];
        let (is_const, is_volatile, is_restrict) = (bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
        let qualifiers = Qualifiers { is_const, is_volatile, is_restrict, space: SPACES[(bits >> 3 & 7) as usize] };
        Self { ty: TypeId(bits >> 6), qualifiers }
    }

    pub fn space(self) -> AddressSpace {
        self.qualifiers.space.unwrap_or(AddressSpace::Private)
    }

    pub fn in_space(mut self, space: AddressSpace) -> Self {
        self.qualifiers.space = Some(space);
        self
    }

    /// Another type with the same qualifiers.
    pub fn with_type(self, ty: TypeId) -> Self {
        Self { ty, ..self }
    }

    pub fn is_read_only(self) -> bool {
        self.qualifiers.is_const || self.space() == AddressSpace::Constant
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Error,
    /// `void`, a scalar or an opaque type. An enumeration is a name for its integer type.
    Basic(Element),
    Vector(Element, u8),
    Atomic(Element),
    Pointer(Qualified),
    Array(TypeId, Option<u32>),
    Record(RecordId),
}

/// How a type was written.
#[derive(Clone, Copy, Debug)]
pub enum Alias<'a> {
    Typedef(&'a str),
    /// A typedef that adds qualifiers to this type.
    QualifiedTypedef(&'a str, TypeId),
    Enumeration(Option<&'a str>),
    /// C's words for an integer, such as `unsigned int`, where they are not its short name.
    Keywords(&'static str),
}

struct Entry<'a> {
    kind: TypeKind,
    canonical: TypeId,
    alias: Option<Alias<'a>>,
    lanes: Option<Lanes>,
    /// Known when the type is made, except for a record.
    size: u32,
    /// Set for arrays, and by a typedef's `aligned` attribute.
    align: Option<u32>,
    /// Set for `size_t`, `ptrdiff_t`, `intptr_t` and `uintptr_t`, which cannot be a kernel's arguments.
    is_pointer_sized: bool,
    depth: usize,
}

/// A scalar or vector as the IR holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    pub ty: ir::Type,
    pub count: usize,
}

pub struct Types<'a> {
    pub pointer_bytes: u32,
    entries: Vec<Entry<'a>>,
    interned: FxHashMap<TypeKind, TypeId>,
    /// The vectors that have been asked for, at 32 times their element's type plus their lanes, and otherwise `ERROR`.
    /// Each built-in function has dozens in its overloads.
    vectors: Vec<TypeId>,
    records: Vec<Record<'a>>,
}

impl<'a> Types<'a> {
    pub fn new(pointer_bytes: u32) -> Self {
        use Element::*;
        let (entries, records) = (Vec::with_capacity(USUAL_TYPES), Vec::new());
        let interned = FxHashMap::with_capacity_and_hasher(USUAL_TYPES, Default::default());
        let mut types = Self { pointer_bytes, entries, interned, vectors: vec![TypeId::ERROR; 16 * 32], records };
        types.intern(TypeKind::Error);
        for element in [Void, Bool, Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double] {
            types.intern(TypeKind::Basic(element));
        }
        types.intern(TypeKind::Basic(Sampler));
        types.intern(TypeKind::Basic(Event));
        types
    }

    #[inline(always)]
    fn entry(&self, ty: TypeId) -> &Entry<'a> {
        &self.entries.as_slice()[ty.0 as usize]
    }

    fn add(&mut self, entry: Entry<'a>) -> TypeId {
        self.entries.push(entry);
        TypeId(self.entries.len() as u32 - 1)
    }

    /// An array's elements must be complete, and its size must fit a `u32`.
    pub fn intern(&mut self, kind: TypeKind) -> TypeId {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let plain = match kind {
            TypeKind::Pointer(pointee) => TypeKind::Pointer(pointee.with_type(self.canonical(pointee.ty))),
            TypeKind::Array(element, length) => TypeKind::Array(self.canonical(element), length),
            _ => kind,
        };
        let canonical = if plain == kind { TypeId(self.entries.len() as u32) } else { self.intern(plain) };
        let lanes = match kind {
            TypeKind::Basic(element) | TypeKind::Atomic(element) => element.ir_type().map(|ty| Lanes { ty, count: 1 }),
            TypeKind::Vector(element, count) => element.ir_type().map(|ty| Lanes { ty, count: count.into() }),
            TypeKind::Pointer(pointee) => Some(Lanes { ty: ir::Type::Pointer(pointee.space()), count: 1 }),
            TypeKind::Error | TypeKind::Array(..) | TypeKind::Record(_) => None,
        };
        let (size, align) = match kind {
            TypeKind::Array(element, length) => (self.size(element) * length.unwrap_or(0), Some(self.align(element))),
            _ => (lanes.map_or(0, |it| it.ty.bytes(self.pointer_bytes) * it.count.next_power_of_two() as u32), None),
        };
        let depth = match kind {
            TypeKind::Pointer(Qualified { ty: inner, .. }) | TypeKind::Array(inner, _) => self.depth(inner) + 1,
            _ => 0,
        };
        let ty = self.add(Entry { kind, canonical, alias: None, lanes, size, align, is_pointer_sized: false, depth });
        self.interned.insert(kind, ty);
        ty
    }

    /// A new name for `ty`, perhaps with another alignment.
    pub fn alias(&mut self, ty: TypeId, alias: Alias<'a>, align: Option<u32>) -> TypeId {
        if ty == TypeId::ERROR {
            return ty;
        }
        let entry = self.entry(ty);
        let is_pointer_sized = entry.is_pointer_sized
            || matches!(alias, Alias::Typedef("size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t"));
        self.add(Entry { alias: Some(alias), align: align.or(entry.align), is_pointer_sized, ..*entry })
    }

    /// A scalar for one lane, else a vector.
    pub fn numeric_type(&mut self, element: Element, lanes: u8) -> TypeId {
        match (element, lanes) {
            (Element::Image(..), _) => self.intern(TypeKind::Basic(element)),
            (_, 1) => TypeId::of(element),
            (_, 32..) => self.intern(TypeKind::Vector(element, lanes)),
            _ => {
                let slot = 32 * TypeId::of(element).0 as usize + usize::from(lanes);
                if self.vectors.as_slice()[slot] == TypeId::ERROR {
                    self.vectors[slot] = self.intern(TypeKind::Vector(element, lanes));
                }
                self.vectors.as_slice()[slot]
            }
        }
    }

    pub fn pointer_to(&mut self, pointee: Qualified) -> TypeId {
        if pointee.ty == TypeId::ERROR {
            return TypeId::ERROR;
        }
        self.intern(TypeKind::Pointer(pointee.in_space(pointee.space())))
    }

    pub fn kind(&self, ty: TypeId) -> TypeKind {
        self.entry(ty).kind
    }

    /// The type with every typedef resolved.
    pub fn canonical(&self, ty: TypeId) -> TypeId {
        self.entry(ty).canonical
    }

    pub fn same(&self, a: TypeId, b: TypeId) -> bool {
        self.canonical(a) == self.canonical(b)
    }

    pub fn all_same(&self, a: &[TypeId], b: &[TypeId]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.same(a, b))
    }

    /// C's compatibility, under which an array of unknown length matches any length.
    pub fn compatible(&self, a: TypeId, b: TypeId) -> bool {
        match (self.kind(a), self.kind(b)) {
            (TypeKind::Array(a, None), TypeKind::Array(b, _)) | (TypeKind::Array(a, _), TypeKind::Array(b, None)) => {
                self.same(a, b)
            }
            _ => self.same(a, b),
        }
    }

    /// The element and lanes of an arithmetic scalar or vector.
    pub fn numeric(&self, ty: TypeId) -> Option<(Element, u8)> {
        match self.entry(ty).kind {
            TypeKind::Basic(element) if element.is_arithmetic() => Some((element, 1)),
            TypeKind::Vector(element, lanes) => Some((element, lanes)),
            _ => None,
        }
    }

    /// The element of an arithmetic scalar.
    pub fn arithmetic(&self, ty: TypeId) -> Option<Element> {
        self.numeric(ty).filter(|&(_, lanes)| lanes == 1).map(|(element, _)| element)
    }

    /// The element of an integer scalar or a `bool`.
    pub fn integer(&self, ty: TypeId) -> Option<Element> {
        self.arithmetic(ty).filter(|element| !element.is_float())
    }

    pub fn vector(&self, ty: TypeId) -> Option<(Element, u8)> {
        self.numeric(ty).filter(|&(_, lanes)| lanes > 1)
    }

    pub fn pointee(&self, ty: TypeId) -> Option<Qualified> {
        match self.kind(ty) {
            TypeKind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    pub fn is_void(&self, ty: TypeId) -> bool {
        self.same(ty, TypeId::VOID)
    }

    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..) | TypeKind::Record(_))
    }

    pub fn is_pointer_sized_integer(&self, ty: TypeId) -> bool {
        self.entry(ty).is_pointer_sized
    }

    /// The number of pointers and array dimensions in `ty`.
    pub fn depth(&self, ty: TypeId) -> usize {
        self.entry(ty).depth
    }

    /// The element type of an array of any number of dimensions. Any other type is returned unchanged.
    pub fn innermost_element(&self, mut ty: TypeId) -> TypeId {
        while let TypeKind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    pub fn is_complete(&self, ty: TypeId) -> bool {
        match self.kind(ty) {
            TypeKind::Basic(Element::Void) | TypeKind::Array(_, None) => false,
            TypeKind::Record(id) => self.record(id).is_complete,
            _ => true,
        }
    }

    /// 0 for an incomplete type.
    pub fn size(&self, ty: TypeId) -> u32 {
        match *self.entry(ty) {
            Entry { kind: TypeKind::Record(id), .. } => self.record(id).size,
            Entry { size, .. } => size,
        }
    }

    pub fn align(&self, ty: TypeId) -> u32 {
        self.entry(ty).align.unwrap_or_else(|| match self.kind(ty) {
            TypeKind::Record(id) => self.record(id).align,
            _ => self.size(ty).max(1),
        })
    }

    /// `None` for `void` and aggregates.
    pub fn lanes(&self, ty: TypeId) -> Option<Lanes> {
        self.entry(ty).lanes
    }

    /// The IR type of one lane of a scalar, vector or pointer. Any other value is represented by its address.
    pub fn lane_type(&self, ty: TypeId) -> ir::Type {
        self.lanes(ty).map_or(ir::Type::Pointer(AddressSpace::Private), |lanes| lanes.ty)
    }

    pub fn size_element(&self) -> Element {
        if self.pointer_bytes == 8 { Element::ULong } else { Element::UInt }
    }

    pub fn import_builtin(&mut self, ty: BuiltinType) -> TypeId {
        let Some(pointee) = ty.pointer else { return self.numeric_type(ty.element, ty.lanes) };
        let target = if pointee.is_atomic {
            self.intern(TypeKind::Atomic(ty.element))
        } else {
            self.numeric_type(ty.element, ty.lanes)
        };
        let Pointee { space, is_const, is_volatile, .. } = pointee;
        let qualifiers = Qualifiers { is_const, is_volatile, is_restrict: false, space: Some(space) };
        self.pointer_to(Qualified { ty: target, qualifiers })
    }

    /// `None` for a type that no built-in function could take.
    pub fn export_builtin(&self, ty: TypeId) -> Option<BuiltinType> {
        let pointee = self.pointee(ty);
        let (element, lanes, is_atomic) = match self.kind(pointee.map_or(ty, |pointee| pointee.ty)) {
            TypeKind::Basic(element) => (element, 1, false),
            TypeKind::Vector(element, lanes) => (element, lanes, false),
            TypeKind::Atomic(element) if pointee.is_some() => (element, 1, true),
            _ => return None,
        };
        let pointer = pointee.map(|pointee| {
            let Qualifiers { is_const, is_volatile, .. } = pointee.qualifiers;
            Pointee { space: pointee.space(), is_const, is_volatile, is_atomic }
        });
        Some(BuiltinType { element, lanes, pointer })
    }
}
