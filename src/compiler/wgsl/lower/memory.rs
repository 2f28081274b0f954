//! Loads, stores and assignments, and the values that live in memory.

use smallvec::smallvec;

use super::Source;
use super::function::Lowerer;
use super::shape::PRIVATE_POINTER;
use crate::ir::{self, AddressSpace, MemoryAccess, Op, Remark, Value, Values};
use crate::wgsl::tree::{BinaryOp, ExprId, ExprKind};
use crate::wgsl::types::{Scalar, Type, TypeId};
use crate::wgsl::value::Value as Known;

/// Some components of a vector in memory.
struct Components {
    vector: Value,
    bytes: u32,
    indices: Values,
}

impl Lowerer<'_, '_> {
    pub fn load(&mut self, address: Value, ty: TypeId) -> Values {
        let Some(shape) = self.source.shape(ty) else {
            let copy = self.allocate("", ty);
            self.copy(copy, address, ty);
            return smallvec![copy];
        };
        let (mut lanes, stride) = (Values::new(), shape.column_stride());
        for column in 0..shape.columns as u32 {
            let at = self.builder.offset_bytes(address, column * stride);
            lanes.extend(self.builder.load(at, shape.stored_type(), shape.rows, MemoryAccess::aligned(stride)));
        }
        lanes.into_iter().map(|lane| if shape.scalar == Scalar::Bool { self.is_nonzero(lane) } else { lane }).collect()
    }

    pub fn store(&mut self, address: Value, ty: TypeId, values: &[Value]) {
        let Some(shape) = self.source.shape(ty) else { return self.copy(address, values[0], ty) };
        for (column, lanes) in (0..).zip(values.chunks(shape.rows)) {
            let at = self.builder.offset_bytes(address, column * shape.column_stride());
            let stored: Values = lanes.iter().map(|&it| self.builder.resize(it, shape.stored_type(), false)).collect();
            self.builder.store(at, &stored, MemoryAccess::aligned(shape.column_stride()));
        }
    }

    pub fn store_zero(&mut self, address: Value, ty: TypeId) {
        if let Some(shape) = self.source.shape(ty) {
            let zero = self.builder.constant(shape.lane_type(), 0);
            return self.store(address, ty, &[zero; 16][..shape.lanes()]);
        }
        let (bytes, align) = self.source.size_and_align(ty);
        self.builder.emit(Op::Zero { bytes, align }, &[address], &[]);
    }

    /// Copies an array or a struct. In WGSL a store leaves a buffer's padding as it is, so a value with padding is
    /// stored to a buffer part by part.
    fn copy(&mut self, destination: Value, from: Value, ty: TypeId) {
        let (bytes, align) = self.source.size_and_align(ty);
        if !self.output.admits(bytes, self.builder.span) || !self.has_room() {
            return;
        }
        if self.builder.ty(destination) != ir::Type::Pointer(AddressSpace::Global) || !has_padding(self.source, ty) {
            self.builder.emit(Op::Copy { bytes, align }, &[destination, from], &[]);
            return;
        }
        let count = self.source.part_count(ty).unwrap_or_default();
        let copy_part = |this: &mut Self, part, index, stride| {
            let [to, from] = [destination, from].map(|start| this.builder.offset(start, index, stride));
            let values = this.read_part(from, part);
            this.store(to, part, &values);
        };
        if let Type::Array(element, _) = self.source.tree.types[ty] {
            let stride = self.source.tree.types.stride(element);
            return self.repeat(count, |this, index| copy_part(this, element, index, stride));
        }
        for member in self.source.tree.types.members(ty) {
            let offset = self.word(member.offset);
            copy_part(self, member.ty, offset, 1);
        }
    }

    /// Reads a member or an element of an array or struct value. That value's memory never changes, so a part that is
    /// itself an array or a struct needs no copy.
    pub fn read_part(&mut self, address: Value, ty: TypeId) -> Values {
        if self.source.is_aggregate(ty) { smallvec![address] } else { self.load(address, ty) }
    }

    #[inline(never)]
    pub fn assign(&mut self, target: ExprId, op: Option<BinaryOp>, value: ExprId) {
        let ty = self.source.stored(self.type_of(target));
        let components = self.components(target);
        let places: Vec<(Value, TypeId)> = match &components {
            None => vec![(self.values(target)[0], ty)],
            Some(Components { vector, indices, .. }) => {
                let scalar = self.shape_of(target).scalar;
                indices
                    .iter()
                    .map(|&index| (self.builder.offset(*vector, index, scalar.bytes()), scalar.id()))
                    .collect()
            }
        };
        self.builder.span = self.source.tree[target].span;
        let values = match op {
            None => self.values(value),
            Some(op) => {
                let old = places.iter().flat_map(|&(address, ty)| self.load(address, ty)).collect();
                let operands = [old, self.values(value)];
                self.binary(op, operands, [target, value].map(|it| self.shape_of(it)))
            }
        };
        let Some(Components { vector, bytes, indices }) = components else {
            return self.store(places[0].0, ty, &values);
        };
        for (((address, ty), lane), index) in places.into_iter().zip(values).zip(indices) {
            let stored = if ty == Scalar::Bool.id() { self.builder.resize(lane, ir::Type::I32, false) } else { lane };
            if self.builder.ty(vector) != PRIVATE_POINTER {
                let is_computed = self.builder.function.as_constant(index).is_none();
                self.builder.remark(Remark::WholeVector { bytes, is_computed }, &[vector]);
            }
            self.builder.store(address, &[stored], MemoryAccess::aligned(self.source.tree.types.size(ty)));
        }
    }

    /// Evaluates a reference if it is to components of a vector, as `v.x`, `v[i]` and `v.zx` are.
    fn components(&mut self, target: ExprId) -> Option<Components> {
        let (tree, mut selections, mut base) = (self.source.tree, Vec::new(), target);
        while let ExprKind::Member(inner, _) | ExprKind::Index(inner, _) | ExprKind::Swizzle(inner, _) = tree[base].kind
            && let Type::Vector(..) = tree.types[self.source.stored(tree[inner].ty)]
        {
            selections.push(base);
            base = inner;
        }
        selections.first()?;
        let (vector, shape) = (self.values(base)[0], self.shape_of(base));
        let mut indices: Values = (0..shape.rows as u32).map(|index| self.word(index)).collect();
        for &selection in selections.iter().rev() {
            self.builder.span = tree[selection].span;
            indices = match tree[selection].kind {
                ExprKind::Member(_, lane) => smallvec![indices[lane as usize]],
                ExprKind::Swizzle(_, pattern) => {
                    pattern[..self.shape_of(selection).rows].iter().map(|&lane| indices[usize::from(lane)]).collect()
                }
                ExprKind::Index(inner, index) if inner == base => smallvec![self.subscript(inner, &[vector], index)],
                ExprKind::Index(inner, index) => {
                    let index = self.subscript(inner, &[vector], index);
                    self.select_part(&indices, 1, index)
                }
                _ => indices,
            };
        }
        Some(Components { vector, bytes: shape.rows as u32 * shape.scalar.bytes(), indices })
    }

    /// A value constructor, such as `vec2(x, y)` or `array(a, b)`.
    pub fn construct(&mut self, ty: TypeId, parts: &[Values]) -> Values {
        if let Some(shape) = self.source.shape(ty) {
            return parts.iter().flatten().copied().cycle().take(shape.lanes()).collect();
        }
        let address = self.allocate("", ty);
        for (index, values) in (0..).zip(parts) {
            let (part, offset) = self.source.part(ty, index);
            let at = self.builder.offset_bytes(address, offset);
            self.store(at, part, values);
        }
        smallvec![address]
    }

    /// Whether the expression is an array or struct that is known to hold only zeros.
    pub fn is_zero(&self, expression: ExprId) -> bool {
        let Source { tree, pipeline } = self.source;
        let ty = tree[expression].ty;
        let is_small = self.source.size_and_align(ty).0 <= super::MAX_VARIABLE_BYTES;
        self.source.is_aggregate(ty) && is_small && pipeline.value(tree, expression).is_some_and(has_only_zeros)
    }

    /// The value of a const- or override-expression. An array or struct becomes a `constant` global.
    pub fn constant(&mut self, known: &Known, ty: TypeId) -> Values {
        if let Some(shape) = self.source.shape(ty) {
            let column = |index| if shape.columns > 1 { known.part(index / shape.rows) } else { known };
            let bits = |index| column(index).part(index % shape.rows).bits(shape.scalar);
            return (0..shape.lanes()).map(|index| self.builder.constant(shape.lane_type(), bits(index))).collect();
        }
        let key = (address_of_parts(known), ty);
        if !self.output.tables.contains_key(&key) {
            let named = self.output.constants.get(&key.0).map(|&index| &self.source.tree.constants[index]);
            let name = named.map_or("table", |constant| &constant.name);
            let mut table = self.source.global(name, AddressSpace::Constant, ty, self.builder.span);
            if self.output.admits(table.size, table.span) && self.has_room() {
                self.output.table_bytes += table.size as usize;
                write_constant(self.source, known, ty, table.initializer.insert(vec![0; table.size as usize]));
            }
            self.output.tables.insert(key, (self.output.module.add_global(table), known.clone()));
        }
        smallvec![self.builder.global_address(self.output.tables[&key].0, AddressSpace::Constant)]
    }
}

/// Identifies an array or struct value, since its copies share their parts.
pub fn address_of_parts(known: &Known) -> usize {
    std::ptr::from_ref(known.part(0)).addr()
}

fn has_only_zeros(known: &Known) -> bool {
    match known {
        Known::Int(value) => *value == 0,
        Known::Float(value) => value.to_bits() == 0,
        Known::Composite(parts) => parts.iter().all(has_only_zeros),
        Known::Repeated(part) => has_only_zeros(part),
    }
}

fn has_padding(source: Source, ty: TypeId) -> bool {
    let types = &source.tree.types;
    match types[ty] {
        Type::Matrix { rows, .. } => rows == 3,
        Type::Array(element, _) => types.stride(element) != types.size(element) || has_padding(source, element),
        Type::Struct(_) => {
            let members = types.members(ty);
            members.iter().map(|it| types.size(it.ty)).sum::<u32>() != types.size(ty)
                || members.iter().any(|it| has_padding(source, it.ty))
        }
        _ => false,
    }
}

/// Writes a value at the start of `bytes`.
pub fn write_constant(source: Source, known: &Known, ty: TypeId, bytes: &mut [u8]) {
    if let Type::Scalar(scalar) = source.tree.types[ty] {
        let width = scalar.bytes() as usize;
        return bytes[..width].copy_from_slice(&known.bits(scalar).to_le_bytes()[..width]);
    }
    for index in 0..source.part_count(ty).unwrap_or_default() {
        let (part, offset) = source.part(ty, index);
        write_constant(source, known.part(index as usize), part, &mut bytes[offset as usize..]);
    }
}
