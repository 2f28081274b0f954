//! How WGSL's types look in the IR.

use std::sync::Arc;

use naga::common::wgsl::TypeContext;
use naga::proc::Layouter;
use naga::{Scalar, ScalarKind, TypeInner};

use crate::builtins::Element;
use crate::ir::{AddressSpace, Type, eval};
use crate::kernel::{self, DataType, Field};

/// A scalar, vector or matrix, which the IR holds as one value for each lane, column by column.
#[derive(Clone, Copy)]
pub struct Shape {
    pub scalar: Scalar,
    pub rows: usize,
    pub columns: usize,
}

impl Shape {
    pub fn of(ty: &TypeInner) -> Option<Self> {
        let (scalar, rows, columns) = match *ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => (scalar, 1, 1),
            TypeInner::Vector { size, scalar } => (scalar, size as usize, 1),
            TypeInner::Matrix { columns, rows, scalar } => (scalar, rows as usize, columns as usize),
            _ => return None,
        };
        Some(Self { scalar, rows, columns })
    }

    pub fn lanes(self) -> usize {
        self.rows * self.columns
    }

    pub fn lane_type(self) -> Type {
        lane_type(self.scalar)
    }

    pub fn stored_type(self) -> Type {
        if self.scalar == Scalar::BOOL { Type::I8 } else { self.lane_type() }
    }

    /// The bytes from one column to the next, which is also the type's alignment.
    pub fn column_stride(self) -> u32 {
        self.rows.next_power_of_two() as u32 * u32::from(self.scalar.width)
    }
}

pub fn element(scalar: Scalar) -> Element {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Element::Bool,
        (ScalarKind::Float, 2) => Element::Half,
        (ScalarKind::Float, 4) => Element::Float,
        (ScalarKind::Float | ScalarKind::AbstractFloat, _) => Element::Double,
        (kind, width) => Element::integer(8 * u32::from(width), kind != ScalarKind::Uint),
    }
}

/// By the index of each of a module's types. naga lists a type after those that it contains, so one pass is enough.
pub fn data_types(module: &naga::Module, layouts: &Layouter) -> Vec<Arc<DataType>> {
    let mut table: Vec<Arc<DataType>> = Vec::new();
    for (handle, ty) in module.types.iter() {
        let mut size = layouts[handle].size;
        let shape = match ty.inner {
            TypeInner::Scalar(scalar) => kernel::Shape::Scalar(element(scalar)),
            TypeInner::Atomic(scalar) => kernel::Shape::Atomic(element(scalar)),
            TypeInner::Vector { size, scalar } => kernel::Shape::Vector { element: element(scalar), lanes: size as u8 },
            TypeInner::Matrix { columns, rows, scalar } => {
                let (lanes, stride) = (rows as u8, part_offset(&ty.inner, 1));
                let name = format!("vec{lanes}<f{}>", 8 * scalar.width);
                let shape = kernel::Shape::Vector { element: element(scalar), lanes };
                let column = DataType::new(name, (lanes * scalar.width).into(), stride, shape);
                kernel::Shape::Matrix { column, columns: columns as u8, stride }
            }
            TypeInner::Array { base, stride, .. } => {
                let length = part_count(module, &ty.inner);
                size = if length.is_some() { size } else { 0 };
                kernel::Shape::Array { item: table[base.index()].clone(), length, stride }
            }
            TypeInner::Struct { ref members, .. } => {
                let fields = members.iter().map(|member| Field {
                    name: member.name.clone().unwrap_or_default(),
                    offset: member.offset,
                    ty: table[member.ty.index()].clone(),
                });
                let fields: Vec<_> = fields.collect();
                size = fields.last().filter(|last| last.ty.size == 0).map_or(size, |last| last.offset);
                kernel::Shape::Struct(fields)
            }
            _ => kernel::Shape::Opaque,
        };
        let name = ty.name.clone().unwrap_or_else(|| module.to_ctx().type_to_string(handle));
        table.push(DataType::new(name, size, layouts[handle].alignment.round_up(1), shape));
    }
    table
}

pub fn lane_type(scalar: Scalar) -> Type {
    element(scalar).ir_type().expect("only `void` has no type")
}

pub fn address_space(space: naga::AddressSpace) -> AddressSpace {
    match space {
        naga::AddressSpace::Function | naga::AddressSpace::Private => AddressSpace::Private,
        naga::AddressSpace::WorkGroup => AddressSpace::Local,
        naga::AddressSpace::Uniform | naga::AddressSpace::Immediate => AddressSpace::Constant,
        _ => AddressSpace::Global,
    }
}

pub fn literal_bits(literal: naga::Literal) -> u64 {
    use naga::Literal::*;
    match literal {
        F64(x) | AbstractFloat(x) => eval::float_bits(Type::F64, x),
        F32(x) => x.to_bits().into(),
        F16(x) => x.to_bits().into(),
        U16(x) => x.into(),
        U32(x) => x.into(),
        U64(x) => x,
        I16(x) => x as u64,
        I32(x) => x as u64,
        I64(x) | AbstractInt(x) => x as u64,
        Bool(x) => x.into(),
    }
}

/// The byte offset of a lane, column, element or member. Except in a struct, the offset of part 1 is the stride.
pub fn part_offset(ty: &TypeInner, index: u32) -> u32 {
    match (ty, Shape::of(ty)) {
        (TypeInner::Struct { members, .. }, _) => members[index as usize].offset,
        (TypeInner::Array { stride, .. }, _) => index.wrapping_mul(*stride),
        (TypeInner::Matrix { .. }, Some(shape)) => index * shape.column_stride(),
        (_, shape) => index * shape.map_or(0, |shape| shape.scalar.width.into()),
    }
}

/// How many parts an index chooses among. `None` for an array that is as long as its buffer.
pub fn part_count(module: &naga::Module, ty: &TypeInner) -> Option<u32> {
    match *ty {
        TypeInner::Array { size, .. } => match size.resolve(module.to_ctx()) {
            Ok(naga::proc::IndexableLength::Known(count)) => Some(count),
            _ => None,
        },
        TypeInner::Vector { size: count, .. } | TypeInner::Matrix { columns: count, .. } => Some(count as u32),
        _ => None,
    }
}
