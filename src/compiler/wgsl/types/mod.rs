//! WGSL's types, each stored once with its memory layout.

mod facts;
mod name;

use rustc_hash::FxHashMap;

pub use self::facts::Facts;

use super::tree::{ExprId, OverrideId};
use super::words::{Access, AddressSpace, BuiltinValue, Dimension, TexelFormat, words};
use crate::source::Span;

words! {
    /// `i64`, `u64` and `f64` are wgpu's. The abstract types come first, so that overloads prefer them.
    Scalar {
        AbstractInt "abstract-int" AbstractFloat "abstract-float" I32 "i32" U32 "u32" F32 "f32" F16 "f16" Bool "bool"
        I64 "i64" U64 "u64" F64 "f64"
    }
}

impl Scalar {
    pub fn bytes(self) -> u32 {
        match self {
            Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            _ => 8,
        }
    }

    pub fn is_abstract(self) -> bool {
        self <= Self::AbstractFloat
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U32 | Self::U64)
    }

    /// What an abstract type becomes when nothing asks for another.
    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            concrete => concrete,
        }
    }

    /// Whether a value converts to `to` without being asked.
    pub fn converts_to(self, to: Self) -> bool {
        self == to || (self == Self::AbstractInt && to != Self::Bool) || (self == Self::AbstractFloat && to.is_float())
    }

    pub const fn id(self) -> TypeId {
        self.vector(1)
    }

    /// The vector of `size` of these, or the scalar itself for 1.
    pub const fn vector(self, size: u8) -> TypeId {
        TypeId(2 + 4 * self as u32 + size as u32 - 1)
    }
}

/// Two types are the same exactly when their ids are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

impl TypeId {
    /// Of what already has an error. A module that passed has none.
    pub const ERROR: Self = Self(0);
    /// Of a call that gives no value.
    pub const VOID: Self = Self(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Error,
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Matrix {
        scalar: Scalar,
        columns: u8,
        rows: u8,
    },
    /// Of an integer or of `vec2<u32>`; in wgpu, also of `f32`.
    Atomic(TypeId),
    Array(TypeId, Count),
    /// The index in [`Types::structs`].
    Struct(u32),
    /// `buffer<N>`, whose count is of bytes.
    Buffer(Count),
    Pointer(View),
    /// The type of an expression that names memory.
    Reference(View),
    Sampler {
        compares: bool,
    },
    Texture(Texture),
    /// wgpu's `binding_array`.
    BindingArray(TypeId, Count),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    pub space: AddressSpace,
    pub store: TypeId,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Fixed(u32),
    Runtime,
    /// Just an override's name.
    Override(OverrideId),
    /// Any other override-expression.
    Expression(ExprId),
}

impl Count {
    pub fn fixed(self) -> Option<u32> {
        if let Self::Fixed(count) = self { Some(count) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub dimension: Dimension,
    pub class: TextureClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureClass {
    Sampled(Scalar),
    Multisampled(Scalar),
    Depth,
    DepthMultisampled,
    External,
    Storage(TexelFormat, Access),
}

impl Texture {
    /// The type of a texel's channels in the shader.
    pub fn channel(self) -> Scalar {
        match self.class {
            TextureClass::Sampled(scalar) | TextureClass::Multisampled(scalar) => scalar,
            TextureClass::Storage(TexelFormat::R64Uint, _) => Scalar::U64,
            TextureClass::Storage(format, _) if format.name().ends_with("uint") => Scalar::U32,
            TextureClass::Storage(format, _) if format.name().ends_with("sint") => Scalar::I32,
            _ => Scalar::F32,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: String,
    /// Of its name. [`Span::NONE`] for the result of a built-in function, such as `frexp`.
    pub span: Span,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub span: Span,
    pub ty: TypeId,
    pub offset: u32,
    /// With `@size` and `@align` applied.
    pub size: u32,
    pub align: u32,
    pub io: Io,
}

/// The attributes that make a value an input or output of a stage.
#[derive(Clone, Copy, Debug, Default)]
pub struct Io {
    pub builtin: Option<BuiltinValue>,
    pub location: Option<u32>,
    pub blend_src: Option<u32>,
    /// With `@interpolate`, whether it is `flat`.
    pub is_flat: Option<bool>,
    pub is_invariant: bool,
}

#[derive(Clone, Debug)]
pub struct Types {
    types: Vec<(Type, Facts)>,
    ids: FxHashMap<Type, TypeId>,
    pub structs: Vec<Struct>,
    /// By struct, each member's index by its name.
    member_indices: Vec<FxHashMap<String, u32>>,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0 as usize].0
    }
}

impl Default for Types {
    /// Has the types whose ids are constants, in their order.
    fn default() -> Self {
        let mut types =
            Self { types: Vec::new(), ids: FxHashMap::default(), structs: Vec::new(), member_indices: Vec::new() };
        types.id(Type::Error);
        types.id(Type::Void);
        for &scalar in Scalar::ALL {
            types.id(Type::Scalar(scalar));
            (2..=4).for_each(|size| _ = types.id(Type::Vector(scalar, size)));
        }
        types
    }
}

impl Types {
    pub fn id(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.ids.get(&ty) {
            return id;
        }
        let id = TypeId(self.types.len() as u32);
        self.types.push((ty, self.facts_of(ty)));
        self.ids.insert(ty, id);
        id
    }

    pub fn add_struct(&mut self, declared: Struct) -> TypeId {
        self.member_indices.push(declared.members.iter().map(|member| member.name.clone()).zip(0..).collect());
        self.structs.push(declared);
        self.id(Type::Struct(self.structs.len() as u32 - 1))
    }

    pub fn facts(&self, ty: TypeId) -> Facts {
        self.types[ty.0 as usize].1
    }

    /// See [`Facts::size`].
    pub fn size(&self, ty: TypeId) -> u32 {
        self.facts(ty).size
    }

    pub fn align(&self, ty: TypeId) -> u32 {
        self.facts(ty).align
    }

    /// The distance between an array's elements, or a matrix's columns, of this type.
    pub fn stride(&self, element: TypeId) -> u32 {
        round_up(self.size(element), self.align(element))
    }

    /// Whether `ty` is or has any of `what`, which are constants of [`Facts`].
    pub fn holds(&self, ty: TypeId, what: u16) -> bool {
        self.facts(ty).holds & what != 0
    }

    /// Whether a value of this type can be made, loaded, stored and passed.
    pub fn is_constructible(&self, ty: TypeId) -> bool {
        !self.holds(ty, Facts::NOT_A_VALUE)
    }

    /// A scalar's or vector's scalar, and how many of them.
    pub fn lanes(&self, ty: TypeId) -> Option<(Scalar, u8)> {
        match self[ty] {
            Type::Scalar(scalar) => Some((scalar, 1)),
            Type::Vector(scalar, size) => Some((scalar, size)),
            _ => None,
        }
    }

    /// The scalar at the bottom of a scalar, vector, matrix or array.
    pub fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        match self[ty] {
            Type::Scalar(scalar) | Type::Vector(scalar, _) | Type::Matrix { scalar, .. } => Some(scalar),
            Type::Array(element, _) => self.scalar(element),
            _ => None,
        }
    }

    /// What indexing gives, and from how many.
    pub fn element(&self, ty: TypeId) -> Option<(TypeId, Count)> {
        match self[ty] {
            Type::Vector(scalar, size) => Some((scalar.id(), Count::Fixed(size.into()))),
            Type::Matrix { scalar, columns, rows } => Some((scalar.vector(rows), Count::Fixed(columns.into()))),
            Type::Array(element, count) | Type::BindingArray(element, count) => Some((element, count)),
            _ => None,
        }
    }

    /// None unless `ty` is a struct.
    pub fn members(&self, ty: TypeId) -> &[Member] {
        match self[ty] {
            Type::Struct(index) => &self.structs[index as usize].members,
            _ => &[],
        }
    }

    pub fn member_named(&self, ty: TypeId, name: &str) -> Option<u32> {
        let Type::Struct(index) = self[ty] else { return None };
        self.member_indices[index as usize].get(name).copied()
    }

    /// The type of a composite's member or element at `index`.
    pub fn part(&self, ty: TypeId, index: usize) -> TypeId {
        let member = || self.members(ty).get(index).map_or(TypeId::ERROR, |member| member.ty);
        self.element(ty).map_or_else(member, |(element, _)| element)
    }

    /// What a pointer or reference sees.
    pub fn view(&self, ty: TypeId) -> Option<View> {
        match self[ty] {
            Type::Pointer(view) | Type::Reference(view) => Some(view),
            _ => None,
        }
    }
}

pub fn round_up(size: u32, align: u32) -> u32 {
    size.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}
