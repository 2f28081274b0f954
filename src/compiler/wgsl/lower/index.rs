//! Members, elements and views of buffers. An index out of bounds is clamped, as Tint does it.

use std::sync::Arc;

use smallvec::smallvec;

use super::function::Lowerer;
use super::shape::is_signed;
use crate::ir::{BinaryOp, Comparison, Indexed, Op, Remark, Subscript, Type, Value, Values};
use crate::wgsl::tree::ExprId;
use crate::wgsl::types::{self, TypeId};

impl Lowerer<'_, '_> {
    /// A struct's member or a vector's component. `values` are those of `base`, which may be a reference.
    pub fn member(&mut self, base: ExprId, values: &[Value], member: u32) -> Values {
        if self.source.shape(self.type_of(base)).is_some() {
            return smallvec![values[member as usize]];
        }
        let (part, offset) = self.source.part(self.source.stored(self.type_of(base)), member);
        let address = self.builder.offset_bytes(values[0], offset);
        if !self.source.has_extent(part) {
            return self.part_at(base, address, part);
        }
        // The run-time array at a struct's end has the bytes that the other members leave.
        let offset = self.word(offset);
        smallvec![address, self.saturating_subtract(values[1], offset)]
    }

    /// `base[index]`. `values` are those of `base`, which may be a reference.
    pub fn element(&mut self, base: ExprId, values: Values, index: ExprId) -> Values {
        let container = self.source.stored(self.type_of(base));
        if self.source.bound(container) != container {
            let index = self.values(index);
            self.builder.emit(
                Op::Opaque("a `binding_array`, since a launch binds one thing to a variable".into()),
                &index,
                &[],
            );
            return values;
        }
        let index = self.subscript(base, &values, index);
        if let Some(shape) = self.source.shape(self.type_of(base)) {
            return self.select_part(&values, if shape.columns > 1 { shape.rows } else { 1 }, index);
        }
        let (part, stride) = self.source.part(container, 1);
        let address = self.builder.offset(values[0], index, stride);
        self.part_at(base, address, part)
    }

    /// A reference to the part at `address` if `base` is one, and otherwise its value.
    fn part_at(&mut self, base: ExprId, address: Value, part: TypeId) -> Values {
        let is_reference = self.source.tree.types.view(self.type_of(base)).is_some();
        if is_reference { smallvec![address] } else { self.read_part(address, part) }
    }

    /// Evaluates an index into `base`, whose values are given, and clamps it.
    pub fn subscript(&mut self, base: ExprId, values: &[Value], index: ExprId) -> Value {
        let (container, wanted) = (self.source.stored(self.type_of(base)), self.values(index)[0]);
        let (of, length) = match (self.source.tree.types[container], self.source.part_count(container)) {
            (types::Type::Vector(..), Some(count)) => (Indexed::Vector, self.word(count)),
            (types::Type::Matrix { .. }, Some(count)) => (Indexed::Matrix, self.word(count)),
            (_, Some(count)) => (Indexed::Array, self.word(count)),
            _ => (
                Indexed::RuntimeArray { stride: self.source.part(container, 1).1 },
                self.array_length(values, container),
            ),
        };
        let pointer = matches!(of, Indexed::RuntimeArray { .. }).then(|| values[0]);
        self.clamp(self.subscript_of(of, base, index), pointer, wanted, length)
    }

    pub fn subscript_of(&self, of: Indexed, base: ExprId, index: ExprId) -> Subscript {
        Subscript { of, base: self.source.tree[base].span, is_signed: is_signed(self.shape_of(index).scalar) }
    }

    /// Keeps `index` below `length`, and tells the checker. A negative index is a large one.
    pub fn clamp(&mut self, subscript: Subscript, pointer: Option<Value>, index: Value, length: Value) -> Value {
        let length = self.builder.resize(length, self.builder.ty(index), false);
        let known = [index, length].map(|value| self.builder.function.as_constant(value));
        if !matches!(known, [Some(index), Some(length)] if index < length) {
            let operands: Values = pointer.into_iter().chain([index, length]).collect();
            self.builder.remark(Remark::Clamped(Arc::new(subscript)), &operands);
        }
        let last = self.builder.binary_constant(BinaryOp::Sub, length, 1);
        let clamped = self.builder.binary(BinaryOp::UMin, index, last);
        self.builder.resize(clamped, Type::I32, false)
    }

    pub fn array_length(&mut self, pointer: &[Value], array: TypeId) -> Value {
        self.builder.binary_constant(BinaryOp::UDiv, pointer[1], self.source.part(array, 1).1.into())
    }

    /// A lane of a vector or a column of a matrix, which has `width` lanes.
    pub fn select_part(&mut self, lanes: &[Value], width: usize, index: Value) -> Values {
        let (others, last) = lanes.split_at(lanes.len() - width);
        (0..).zip(others.chunks(width)).fold(last.into(), |chosen: Values, (position, part)| {
            let position = self.word(position);
            let is_chosen = self.builder.compare(Comparison::Eq, index, position);
            part.iter().zip(chosen).map(|(&lane, other)| self.builder.select(is_chosen, lane, other)).collect()
        })
    }

    /// `bufferView` or `bufferArrayView`, as a pointer to `view`. The offset is rounded down to that type's alignment,
    /// and a view that does not fit starts at 0.
    pub fn buffer_view(&mut self, arguments: &[ExprId], operands: &[Values], view: TypeId) -> Values {
        let (extent, (least, align)) = (operands[0][1], self.source.size_and_align(view));
        let [offset, size] =
            [1, 2].map(|position| operands.get(position).map(|it| self.builder.resize(it[0], Type::I32, false)));
        let offset = offset.expect("it has an offset");
        let (offset, least) =
            (self.builder.binary_constant(BinaryOp::And, offset, !u64::from(align - 1)), self.word(least));
        let needed = size.map_or(least, |size| self.builder.binary(BinaryOp::UMax, size, least));
        let beyond = self.builder.binary_constant(BinaryOp::Add, extent, 1);
        let starts = self.saturating_subtract(beyond, needed);
        let subscript = self.subscript_of(Indexed::Buffer, arguments[0], arguments[1]);
        self.builder.remark(Remark::Clamped(Arc::new(subscript)), &[offset, starts]);
        let (fits, zero) = (self.builder.compare(Comparison::ULt, offset, starts), self.word(0));
        let offset = self.builder.select(fits, offset, zero);
        let steps = self.builder.binary_constant(BinaryOp::LShr, offset, align.ilog2().into());
        let mut pointer: Values = smallvec![self.builder.offset(operands[0][0], steps, align)];
        if self.source.has_extent(view) {
            let rest = self.builder.binary(BinaryOp::Sub, extent, offset);
            pointer.push(if size.is_some() { self.builder.select(fits, needed, least) } else { rest });
        }
        pointer
    }

    fn saturating_subtract(&mut self, a: Value, b: Value) -> Value {
        let raised = self.builder.binary(BinaryOp::UMax, a, b);
        self.builder.binary(BinaryOp::Sub, raised, b)
    }
}
