//! OpenCL C's types as the host sees them in a kernel's arguments.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::kernel::{DataType, Field, MAX_TYPE_DEPTH, Shape};
use crate::opencl::types::{Arithmetic, Record, TypeId, TypeKind, Types};

/// The types of one unit that have been described so far.
#[derive(Default)]
pub(super) struct DataTypes {
    known: FxHashMap<TypeId, Arc<DataType>>,
    /// The structs whose fields are being described.
    open: Vec<TypeId>,
}

impl DataTypes {
    /// The type of a parameter's bytes, which for a pointer are those of its buffer.
    pub fn of_parameter(&mut self, types: &Types, ty: TypeId) -> Arc<DataType> {
        let pointee = types.pointee(ty).map(|pointee| pointee.ty);
        let described = self.of(types, pointee.unwrap_or(ty));
        if pointee.is_some() { DataType::buffer_of(described) } else { described }
    }

    pub fn of(&mut self, types: &Types, ty: TypeId) -> Arc<DataType> {
        self.describe(types, ty, 0).unwrap_or_else(|| self.add(types, ty, Shape::Opaque))
    }

    /// `None` if `ty` nests too deeply. A chain of structs may be longer than the stack.
    fn describe(&mut self, types: &Types, ty: TypeId, depth: u32) -> Option<Arc<DataType>> {
        if let Some(known) = self.known.get(&ty) {
            return Some(known.clone());
        }
        let shape = match types.kind(ty) {
            _ if depth > MAX_TYPE_DEPTH || self.open.contains(&ty) => return None,
            TypeKind::Basic(element) if element.is_arithmetic() => Shape::Scalar(element),
            TypeKind::Atomic(element) => Shape::Atomic(element),
            TypeKind::Vector(element, lanes) => Shape::Vector { element, lanes },
            TypeKind::Array(item, length) => {
                // Only the argument's own array is as long as its buffer.
                let length = length.or(Some(0));
                Shape::Array { item: self.describe(types, item, depth + 1)?, length, stride: types.size(item) }
            }
            TypeKind::Record(id) if types.is_complete(ty) => {
                let record = types.record(id);
                self.open.push(ty);
                let fields = self.fields(types, record, depth + 1);
                self.open.pop();
                if record.is_union { Shape::Union(fields?) } else { Shape::Struct(fields?) }
            }
            TypeKind::Pointer(pointee) => {
                let item = self.describe(types, pointee.ty, depth + 1);
                Shape::Pointer(item.unwrap_or_else(|| new(types, pointee.ty, Shape::Opaque)))
            }
            _ => Shape::Opaque,
        };
        Some(self.add(types, ty, shape))
    }

    fn fields(&mut self, types: &Types, record: &Record, depth: u32) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        for field in &record.fields {
            let ty = self.describe(types, field.ty.ty, depth)?;
            if !field.name.is_empty() {
                fields.push(Field { name: field.name.to_owned(), offset: field.offset, ty });
                continue;
            }
            for member in ty.fields() {
                fields.push(Field { offset: field.offset + member.offset, ..member.clone() });
            }
        }
        Some(fields)
    }

    fn add(&mut self, types: &Types, ty: TypeId, shape: Shape) -> Arc<DataType> {
        let described = new(types, ty, shape);
        self.known.insert(ty, described.clone());
        described
    }
}

fn new(types: &Types, ty: TypeId, shape: Shape) -> Arc<DataType> {
    DataType::new(types.spell(ty.into()), types.size(ty), types.align(ty), shape)
}
