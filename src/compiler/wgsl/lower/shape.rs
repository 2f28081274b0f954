//! How WGSL's types look in the IR.

use super::Source;
use crate::builtins::Element;
use crate::ir;
use crate::wgsl::types::{Count, Facts, Scalar, Type, TypeId};
use crate::wgsl::words::AddressSpace;

pub const PRIVATE_POINTER: ir::Type = ir::Type::Pointer(ir::AddressSpace::Private);

/// A scalar, vector or matrix, which the IR holds as one value for each lane, column by column.
#[derive(Clone, Copy)]
pub struct Shape {
    pub scalar: Scalar,
    pub rows: usize,
    pub columns: usize,
}

impl Shape {
    pub fn lanes(self) -> usize {
        self.rows * self.columns
    }

    pub fn lane_type(self) -> ir::Type {
        lane_type(self.scalar)
    }

    pub fn stored_type(self) -> ir::Type {
        if self.scalar == Scalar::Bool { ir::Type::I32 } else { self.lane_type() }
    }

    /// The bytes from one column to the next, which is also the type's alignment.
    pub fn column_stride(self) -> u32 {
        self.rows.next_power_of_two() as u32 * self.scalar.bytes()
    }
}

pub fn element(scalar: Scalar) -> Element {
    match scalar {
        Scalar::Bool => Element::Bool,
        Scalar::F16 => Element::Half,
        Scalar::F32 => Element::Float,
        Scalar::F64 | Scalar::AbstractFloat => Element::Double,
        _ => Element::integer(8 * scalar.bytes(), !scalar.is_unsigned()),
    }
}

pub fn lane_type(scalar: Scalar) -> ir::Type {
    element(scalar).ir_type().expect("only `void` has no type")
}

pub fn is_signed(scalar: Scalar) -> bool {
    scalar.is_integer() && !scalar.is_unsigned()
}

/// Chooses the variant of an operation for floats, for signed integers, or for unsigned integers and `bool`.
pub fn by_kind<T>(scalar: Scalar, [float, signed, unsigned]: [T; 3]) -> T {
    match scalar {
        _ if scalar.is_float() => float,
        _ if is_signed(scalar) => signed,
        _ => unsigned,
    }
}

/// An entry point copies its `var<immediate>` to private memory.
pub fn address_space(space: AddressSpace) -> ir::AddressSpace {
    match space {
        AddressSpace::Function | AddressSpace::Private | AddressSpace::Immediate => ir::AddressSpace::Private,
        AddressSpace::Workgroup => ir::AddressSpace::Local,
        AddressSpace::Uniform => ir::AddressSpace::Constant,
        AddressSpace::Storage | AddressSpace::Handle => ir::AddressSpace::Global,
    }
}

impl Source<'_> {
    pub fn shape(self, ty: TypeId) -> Option<Shape> {
        let (scalar, rows, columns) = match self.tree.types[ty] {
            Type::Scalar(scalar) => (scalar, 1, 1),
            Type::Vector(scalar, size) => (scalar, size, 1),
            Type::Matrix { scalar, columns, rows } => (scalar, rows, columns),
            Type::Atomic(inner) => return self.shape(inner),
            _ => return None,
        };
        Some(Shape { scalar, rows: rows.into(), columns: columns.into() })
    }

    pub fn size_and_align(self, ty: TypeId) -> (u32, u32) {
        (self.pipeline.size(self.tree, ty), self.tree.types.align(ty))
    }

    /// Whether a value of this type lives in memory.
    pub fn is_aggregate(self, ty: TypeId) -> bool {
        matches!(self.tree.types[ty], Type::Array(..) | Type::Struct(_))
    }

    /// What a pointer or reference points to, and otherwise the type itself.
    pub fn stored(self, ty: TypeId) -> TypeId {
        self.tree.types.view(ty).map_or(ty, |view| view.store)
    }

    /// A launch binds one thing to each variable, so a `binding_array` is described as one of its elements.
    pub fn bound(self, ty: TypeId) -> TypeId {
        if let Type::BindingArray(element, _) = self.tree.types[ty] { element } else { ty }
    }

    /// Whether a pointer to this type comes with the number of bytes that it may reach.
    pub fn has_extent(self, ty: TypeId) -> bool {
        self.tree.types.holds(self.bound(ty), Facts::RUNTIME_SIZED | Facts::BUFFER)
    }

    /// The types of the IR values that a WGSL value of this type becomes.
    pub fn ir_types(self, ty: TypeId) -> Vec<ir::Type> {
        match self.tree.types[ty] {
            _ if let Some(shape) = self.shape(ty) => vec![shape.lane_type(); shape.lanes()],
            Type::Void => Vec::new(),
            Type::Sampler { .. } => vec![ir::Type::I32],
            Type::Texture(_) => vec![ir::Type::Pointer(ir::AddressSpace::Global)],
            Type::BindingArray(element, _) => self.ir_types(element),
            Type::Pointer(view) | Type::Reference(view) => self.pointer_types(view.space, view.store),
            _ => vec![PRIVATE_POINTER],
        }
    }

    /// A reference to a texture or sampler is just its value.
    pub fn pointer_types(self, space: AddressSpace, store: TypeId) -> Vec<ir::Type> {
        if space == AddressSpace::Handle {
            return self.ir_types(store);
        }
        let extent = self.has_extent(store).then_some(ir::Type::I32);
        std::iter::once(ir::Type::Pointer(address_space(space))).chain(extent).collect()
    }

    /// The type and byte offset of a lane, column, element or member. Except in a struct, that of part 1 is the stride.
    pub fn part(self, ty: TypeId, index: u32) -> (TypeId, u32) {
        let types = &self.tree.types;
        let part = types.part(ty, index as usize);
        let member = types.members(ty).get(index as usize);
        (part, member.map_or_else(|| index.wrapping_mul(types.stride(part)), |member| member.offset))
    }

    /// How many lanes, columns, elements or members there are. `None` for an array that is as long as its buffer.
    pub fn part_count(self, ty: TypeId) -> Option<u32> {
        let members = Count::Fixed(self.tree.types.members(ty).len() as u32);
        self.pipeline.count(self.tree.types.element(ty).map_or(members, |(_, count)| count))
    }
}
