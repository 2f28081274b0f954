//! OpenCL C's types as the host sees them in a kernel's arguments.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::kernel::{DataType, Field, MAX_TYPE_DEPTH, Shape};
use crate::opencl::types::{Arithmetic, Record, TypeId, TypeKind, Types};

/// The types of one unit that have been described so far.
#[derive(Default)]
pub(super) struct DataTypes(FxHashMap<TypeId, Arc<DataType>>);

impl DataTypes {
    /// The type of a parameter's bytes, which for a pointer are those of its buffer.
    pub fn of_parameter(&mut self, types: &Types, ty: TypeId) -> Arc<DataType> {
        let pointee = types.pointee(ty).map(|pointee| pointee.ty);
        let ty = pointee.unwrap_or(ty);
        let described = self.describe(types, ty, 0).unwrap_or_else(|| self.add(types, ty, Shape::Opaque));
        if pointee.is_some() { DataType::buffer_of(described) } else { described }
    }

    /// `None` if `ty` nests too deeply. A chain of structs may be longer than the stack.
    fn describe(&mut self, types: &Types, ty: TypeId, depth: u32) -> Option<Arc<DataType>> {
        if let Some(known) = self.0.get(&ty) {
            return Some(known.clone());
        }
        let shape = match types.kind(ty) {
            _ if depth > MAX_TYPE_DEPTH => return None,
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
                let fields = self.fields(types, record, depth + 1)?;
                if record.is_union { Shape::Union(fields) } else { Shape::Struct(fields) }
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
        let described = DataType::new(types.spell(ty.into()), types.size(ty), types.align(ty), shape);
        self.0.insert(ty, described.clone());
        described
    }
}
