//! Describes an entry point as a kernel.
//!
//! | WGSL variable | In the IR |
//! |---|---|
//! | `workgroup` | A global |
//! | A binding | An argument of the kernel |
//! | `immediate` | The last argument, by value |
//! | `private` | A variable of the kernel's function |
//!
//! Any other function takes a pointer to each of them that it uses, except the globals, as an extra parameter.

use std::sync::Arc;

use super::shape::{address_space, element};
use super::{Output, Source, function, texture};
use crate::ir::{self, Global};
use crate::kernel::{Argument, ArgumentKind, Binding, DataType, Field, Kernel, Layout, Qualifiers, Shape};
use crate::source::Span;
use crate::texture::Handle;
use crate::wgsl::tree::{EntryPoint, Variable, VariableId};
use crate::wgsl::types::{Count, Facts, Scalar, Type, TypeId, round_up};
use crate::wgsl::words::{Access, AddressSpace};
use clscope_base::sort::sort_by_key;

impl Source<'_> {
    pub fn kernel(self, output: &mut Output, entry: &EntryPoint) -> Kernel {
        let (tree, reach) = (self.tree, self.tree.reach(entry.function));
        let (mut local_variables, mut bound) = (Vec::new(), Vec::new());
        for &id in &reach.variables {
            match tree[id].space {
                AddressSpace::Workgroup => local_variables.push(self.workgroup_variable(output, id)),
                AddressSpace::Private | AddressSpace::Function => {}
                _ => bound.push(id),
            }
        }
        sort_by_key(&mut local_variables, |&id| output.module.global(id).span.start);
        sort_by_key(&mut bound, |&id| (tree[id].binding.is_none(), tree[id].binding));
        for &helper in reach.functions.iter().filter(|&&id| id != entry.function) {
            function::lower_helper(self, output, helper);
        }
        let [x, y, z] = self.pipeline.workgroup_size;
        Kernel {
            name: tree[entry.function].name.clone(),
            span: tree[entry.function].span,
            function: function::lower_entry_point(self, output, entry.function, &bound, &reach.variables),
            arguments: bound.iter().map(|&id| self.argument(output, &tree[id])).collect(),
            attributes: format!("reqd_work_group_size({x},{y},{z})"),
            required_work_group_size: Some([x, y, z]),
            work_group_size_hint: None,
            required_sub_group_size: self.pipeline.subgroup_size,
            cuda: None,
            local_variables,
        }
    }

    fn workgroup_variable(self, output: &mut Output, id: VariableId) -> ir::GlobalId {
        let Variable { ref name, ty, span, .. } = self.tree[id];
        let data_type = Some(self.data_type(output, ty));
        let global = Global { data_type, ..self.global(name, ir::AddressSpace::Local, ty, span) };
        output.admits(global.size, span);
        *output.workgroup_variables.entry(id).or_insert_with(|| output.module.add_global(global))
    }

    /// A global of zeros.
    pub fn global(self, name: &str, space: ir::AddressSpace, ty: TypeId, span: Span) -> Global {
        let (size, align) = self.size_and_align(ty);
        Global { space, initializer: Some(Vec::new()), span, ..Global::local(name, size, align) }
    }

    fn argument(self, output: &mut Output, variable: &Variable) -> Argument {
        let ty = self.bound(variable.ty);
        let (kind, handle) = match self.tree.types[ty] {
            Type::Sampler { compares } => (ArgumentKind::Sampler, Some(Handle::Sampler { compares })),
            Type::Texture(declared) => {
                let (texture, access) = texture::describe(declared);
                (ArgumentKind::Image { kind: texture.image_kind(), access }, Some(Handle::Texture(texture)))
            }
            _ if variable.space == AddressSpace::Immediate => (ArgumentKind::Value(self.layout(ty)), None),
            // A binding that is an array points to its elements, as in C.
            other => {
                let pointee = self.layout(if let Type::Array(element, _) = other { element } else { ty });
                (ArgumentKind::Pointer { space: address_space(variable.space), pointee }, None)
            }
        };
        let is_const = matches!(kind, ArgumentKind::Pointer { .. }) && variable.access == Access::Read;
        let min_size = self.tree.types.size(ty);
        Argument {
            name: variable.name.clone(),
            type_name: self.tree.type_name(variable.ty),
            kind,
            data_type: self.data_type(output, ty),
            qualifiers: Qualifiers { is_const, ..Qualifiers::default() },
            binding: variable.binding.map(|(group, binding)| Binding { group, binding, min_size, handle }),
            span: variable.span,
        }
    }

    fn layout(self, ty: TypeId) -> Layout {
        let ty = if let Type::Buffer(_) = self.tree.types[ty] { Scalar::U32.id() } else { ty };
        let (size, align) = self.size_and_align(ty);
        let shape = self.shape(ty).filter(|shape| shape.columns == 1);
        Layout { size: round_up(size, align), align, numeric: shape.map(|it| (element(it.scalar), it.rows as u8)) }
    }

    /// The bytes of a `buffer` are described as words.
    fn data_type(self, output: &mut Output, ty: TypeId) -> Arc<DataType> {
        if let Some(known) = output.data_types.get(&ty) {
            return known.clone();
        }
        let types = &self.tree.types;
        let mut array_of = |item: TypeId, length| Shape::Array {
            item: self.data_type(output, item),
            length,
            stride: types.stride(item),
        };
        let shape = match types[ty] {
            Type::Scalar(scalar) => Shape::Scalar(element(scalar)),
            Type::Vector(scalar, lanes) => Shape::Vector { element: element(scalar), lanes },
            Type::Atomic(inner) => match types[inner] {
                Type::Scalar(scalar) => Shape::Atomic(element(scalar)),
                _ => Shape::Vector { element: element(Scalar::U32), lanes: 2 },
            },
            Type::Matrix { scalar, columns, rows } => {
                let column = scalar.vector(rows);
                Shape::Matrix { column: self.data_type(output, column), columns, stride: types.stride(column) }
            }
            Type::Array(item, count) => array_of(item, self.pipeline.count(count)),
            Type::Buffer(Count::Fixed(bytes)) if bytes % 4 != 0 => array_of(Scalar::F16.id(), Some(bytes / 2)),
            Type::Buffer(count) => array_of(Scalar::U32.id(), self.pipeline.count(count).map(|bytes| bytes / 4)),
            Type::Struct(_) => {
                let members = types.members(ty).iter();
                let fields = members.map(|it| Field {
                    name: it.name.clone(),
                    offset: it.offset,
                    ty: self.data_type(output, it.ty),
                });
                Shape::Struct(fields.collect())
            }
            _ => Shape::Opaque,
        };
        // A run-time array counts as empty.
        let size = match types.members(ty).last() {
            _ if !types.holds(ty, Facts::RUNTIME_SIZED) => types.size(ty),
            last => last.map_or(0, |array| array.offset),
        };
        let described = DataType::new(self.tree.type_name(ty), size, types.align(ty), shape);
        output.data_types.insert(ty, described.clone());
        described
    }
}
