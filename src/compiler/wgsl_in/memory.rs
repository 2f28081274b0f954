//! Loads, stores, indexing, atomics, and the values that live in memory.

use naga::proc::TypeResolution;
use naga::{AtomicFunction, Expression, Handle, ScalarKind, TypeInner};
use smallvec::smallvec;

use super::function::Lowerer;
use super::interface::Source;
use super::types::{self, Shape};
use crate::ir::{AddressSpace, AtomicOp, BinaryOp, Comparison, Consistency, MemoryAccess, Op, Type, Value, Values};

/// Which part of a vector, matrix, array or struct.
#[derive(Clone, Copy)]
pub enum Index {
    Fixed(u32),
    Computed(Handle<Expression>),
}

impl Lowerer<'_, '_> {
    /// The type that a pointer expression points to.
    pub fn pointee(&self, pointer: Handle<Expression>) -> TypeResolution {
        self.type_of(pointer).pointer_base_type().expect("naga has checked that it is a pointer")
    }

    pub fn load(&mut self, address: Value, ty: &TypeResolution) -> Values {
        let inner = ty.inner_with(&self.source.module.types);
        let Some(shape) = Shape::of(inner) else {
            let copy = self.temporary(ty.handle().expect("arrays and structs are in the arena"));
            self.store(copy, ty, &[address]);
            return smallvec![copy];
        };
        if let TypeInner::Atomic(_) = inner {
            return self.builder.emit(
                Op::Atomic(AtomicOp::Load, Consistency::RELAXED),
                &[address],
                &[shape.lane_type()],
            );
        }
        let mut lanes = Values::new();
        for column in 0..shape.columns as u32 {
            let at = self.builder.offset_bytes(address, column * shape.column_stride());
            lanes.extend(self.builder.load(
                at,
                shape.stored_type(),
                shape.rows,
                MemoryAccess::aligned(shape.column_stride()),
            ));
        }
        lanes
            .into_iter()
            .map(|lane| if shape.lane_type() == Type::Bool { self.is_nonzero(lane) } else { lane })
            .collect()
    }

    pub fn store(&mut self, address: Value, ty: &TypeResolution, values: &[Value]) {
        let inner = ty.inner_with(&self.source.module.types);
        match (inner, Shape::of(inner)) {
            (TypeInner::Atomic(_), _) => {
                _ = self.builder.emit(Op::Atomic(AtomicOp::Store, Consistency::RELAXED), &[address, values[0]], &[])
            }
            (_, Some(shape)) => {
                for (column, lanes) in (0..).zip(values.chunks(shape.rows)) {
                    let at = self.builder.offset_bytes(address, column * shape.column_stride());
                    let stored: Values =
                        lanes.iter().map(|&it| self.builder.resize(it, shape.stored_type(), false)).collect();
                    self.builder.store(at, &stored, MemoryAccess::aligned(shape.column_stride()));
                }
            }
            (_, None) => self.copy(address, values[0], ty.handle().expect("arrays and structs are in the arena")),
        }
    }

    /// Copies an array or a struct. In WGSL a store leaves a buffer's padding as it is, so a value with padding is
    /// stored to a buffer part by part.
    fn copy(&mut self, destination: Value, from_address: Value, ty: Handle<naga::Type>) {
        let is_buffer = self.builder.ty(destination) == Type::Pointer(AddressSpace::Global);
        let parts: Vec<(Handle<naga::Type>, u32)> = match *self.source.inner(ty) {
            _ if !is_buffer || !has_padding(self.source, ty) => Vec::new(),
            TypeInner::Struct { ref members, .. } => members.iter().map(|it| (it.ty, it.offset)).collect(),
            TypeInner::Array { base, stride, size: naga::ArraySize::Constant(count) } => {
                return self.repeat(count.get(), |this, index| {
                    let [to, from] = [destination, from_address].map(|start| this.builder.offset(start, index, stride));
                    this.copy_part(to, from, base);
                });
            }
            _ => Vec::new(),
        };
        if parts.is_empty() {
            let (bytes, align) = self.source.size_and_align(ty);
            self.builder.emit(Op::Copy { bytes, align }, &[destination, from_address], &[]);
        }
        for (part, offset) in parts {
            let [to, from] = [destination, from_address].map(|start| self.builder.offset_bytes(start, offset));
            self.copy_part(to, from, part);
        }
    }

    fn copy_part(&mut self, destination: Value, from_address: Value, ty: Handle<naga::Type>) {
        let ty = TypeResolution::Handle(ty);
        let values = self.read_part(from_address, &ty);
        self.store(destination, &ty, &values);
    }

    /// Reads a member or an element of an array or struct value. That value's memory never changes, so a part that is
    /// itself an array or a struct needs no copy.
    fn read_part(&mut self, address: Value, ty: &TypeResolution) -> Values {
        match Shape::of(ty.inner_with(&self.source.module.types)) {
            Some(_) => self.load(address, ty),
            None => smallvec![address],
        }
    }

    /// A value constructor, such as `vec2(x, y)` or `array(a, b)`.
    pub fn compose(&mut self, ty: Handle<naga::Type>, parts: &[Values]) -> Values {
        let inner = self.source.inner(ty);
        let part_type = |index: u32| match *inner {
            TypeInner::Array { base, .. } => Some(base),
            TypeInner::Struct { ref members, .. } => Some(members[index as usize].ty),
            _ => None,
        };
        if part_type(0).is_none() {
            return parts.iter().flatten().copied().collect();
        }
        let address = self.temporary(ty);
        for (index, values) in (0..).zip(parts) {
            let at = self.builder.offset_bytes(address, types::part_offset(inner, index));
            self.store(at, &TypeResolution::Handle(part_type(index).unwrap_or(ty)), values);
        }
        smallvec![address]
    }

    pub fn zero(&mut self, ty: Handle<naga::Type>) -> Values {
        if let Some(shape) = Shape::of(self.source.inner(ty)) {
            return smallvec![self.builder.constant(shape.lane_type(), 0); shape.lanes()];
        }
        let ((bytes, align), address) = (self.source.size_and_align(ty), self.temporary(ty));
        self.builder.emit(Op::Zero { bytes, align }, &[address], &[]);
        smallvec![address]
    }

    /// One of the module's constant expressions, which naga has folded to literals.
    pub fn constant(&mut self, expression: Handle<Expression>) -> Values {
        let source = self.source;
        let resolved = &source.info[expression];
        match (&source.module.global_expressions[expression], Shape::of(resolved.inner_with(&source.module.types))) {
            (&Expression::Constant(named), _) => self.constant(source.module.constants[named].init),
            (&Expression::Literal(literal), _) => smallvec![self.literal(literal)],
            (&Expression::Splat { size, value }, _) => smallvec![self.constant(value)[0]; size as usize],
            (Expression::Compose { components, .. }, Some(_)) => {
                components.iter().flat_map(|&component| self.constant(component)).collect()
            }
            (&Expression::Compose { ty, .. }, None) => {
                let output = &mut *self.output;
                let id = *output.tables.entry(expression).or_insert_with(|| {
                    let name = source.module.constants.iter().find(|(_, it)| it.init == expression);
                    let name = name.and_then(|(_, constant)| constant.name.as_deref()).unwrap_or("table");
                    let span = source.locate(source.module.global_expressions.get_span(expression));
                    let mut table = source.global(name, AddressSpace::Constant, ty, span);
                    write_constant(source, expression, table.initializer.insert(vec![0; table.size as usize]));
                    output.module.add_global(table)
                });
                smallvec![self.builder.global_address(id, AddressSpace::Constant)]
            }
            (&Expression::ZeroValue(ty), _) => self.zero(ty),
            _ => self.unsupported("this constant expression", resolved),
        }
    }

    /// `base[index]` or `base.member`, where `base` is a value or a pointer.
    pub fn access(&mut self, base: Handle<Expression>, index: Index, result: &TypeResolution) -> Values {
        let (values, ty) = (self.values(base), self.type_of(base));
        if let Some(shape) = Shape::of(ty) {
            return self.select_part(&values, if shape.columns > 1 { shape.rows } else { 1 }, index);
        }
        let Some(pointee) = ty.pointer_base_type() else {
            let address = self.part_address(&values, ty, index);
            return self.read_part(address, result);
        };
        let types = &self.source.module.types;
        let container = pointee.inner_with(types);
        let mut pointer: Values = smallvec![self.part_address(&values, container, index)];
        let part = result.inner_with(types).pointer_base_type();
        if let Index::Fixed(member) = index
            && part.is_some_and(|part| part.inner_with(types).is_dynamically_sized(types))
        {
            // The run-time array at a struct's end has the bytes that the other members leave.
            let offset = types::part_offset(container, member).into();
            let at_least_offset = self.builder.binary_constant(BinaryOp::UMax, values[1], offset);
            pointer.push(self.builder.binary_constant(BinaryOp::Sub, at_least_offset, offset));
        }
        pointer
    }

    /// The address of a part of what `base` points to. An index out of bounds is clamped.
    fn part_address(&mut self, base: &[Value], container: &TypeInner, index: Index) -> Value {
        let count = types::part_count(self.source.module, container);
        let index = match index {
            Index::Fixed(index) if count.is_some() || matches!(container, TypeInner::Struct { .. }) => {
                return self.builder.offset_bytes(base[0], types::part_offset(container, index));
            }
            Index::Fixed(index) => self.builder.constant(Type::I32, index.into()),
            Index::Computed(index) => self.index(index),
        };
        let count = match count {
            Some(count) => self.builder.constant(Type::I32, count.into()),
            None => self.array_length(base, container),
        };
        let last = self.builder.binary_constant(BinaryOp::Sub, count, 1);
        let clamped = self.builder.binary(BinaryOp::UMin, index, last);
        self.builder.offset(base[0], clamped, types::part_offset(container, 1))
    }

    pub fn array_length(&mut self, pointer: &[Value], array: &TypeInner) -> Value {
        self.builder.binary_constant(BinaryOp::UDiv, pointer[1], types::part_offset(array, 1).into())
    }

    fn index(&mut self, index: Handle<Expression>) -> Value {
        let value = self.values(index)[0];
        self.builder.resize(value, Type::I32, false)
    }

    /// A lane of a vector or a column of a matrix. An index out of bounds chooses the last.
    fn select_part(&mut self, lanes: &[Value], width: usize, index: Index) -> Values {
        let index = match index {
            Index::Fixed(index) => return lanes[index as usize * width..][..width].into(),
            Index::Computed(index) => self.index(index),
        };
        let (others, last) = lanes.split_at(lanes.len() - width);
        (0..).zip(others.chunks(width)).fold(last.into(), |chosen: Values, (position, part)| {
            let position = self.builder.constant(Type::I32, position);
            let is_chosen = self.builder.compare(Comparison::Eq, index, position);
            part.iter().zip(chosen).map(|(&lane, other)| self.builder.select(is_chosen, lane, other)).collect()
        })
    }

    /// Gives the old value, and for a compare-exchange also whether it was replaced.
    pub fn atomic(
        &mut self,
        pointer: Handle<Expression>,
        function: AtomicFunction,
        value: Handle<Expression>,
    ) -> Values {
        let (address, operand) = (self.values(pointer)[0], self.values(value)[0]);
        let (ty, is_signed) = (self.builder.ty(operand), self.shape_of(value).scalar.kind == ScalarKind::Sint);
        let op = match function {
            AtomicFunction::Add => AtomicOp::Update(BinaryOp::Add),
            AtomicFunction::Subtract => AtomicOp::Update(BinaryOp::Sub),
            AtomicFunction::And => AtomicOp::Update(BinaryOp::And),
            AtomicFunction::ExclusiveOr => AtomicOp::Update(BinaryOp::Xor),
            AtomicFunction::InclusiveOr => AtomicOp::Update(BinaryOp::Or),
            AtomicFunction::Min => AtomicOp::Update(if is_signed { BinaryOp::SMin } else { BinaryOp::UMin }),
            AtomicFunction::Max => AtomicOp::Update(if is_signed { BinaryOp::SMax } else { BinaryOp::UMax }),
            AtomicFunction::Exchange { compare: None } => AtomicOp::Exchange,
            AtomicFunction::Exchange { compare: Some(expected) } => {
                let expected = self.values(expected)[0];
                let old = self.builder.emit(
                    Op::Atomic(AtomicOp::CompareExchange, Consistency::RELAXED),
                    &[address, expected, operand],
                    &[ty],
                )[0];
                return smallvec![old, self.builder.compare(Comparison::Eq, old, expected)];
            }
        };
        self.builder.emit(Op::Atomic(op, Consistency::RELAXED), &[address, operand], &[ty])
    }
}

fn has_padding(source: Source, ty: Handle<naga::Type>) -> bool {
    let size = |ty| source.size_and_align(ty).0;
    match *source.inner(ty) {
        TypeInner::Matrix { rows, .. } => rows == naga::VectorSize::Tri,
        TypeInner::Array { base, stride, .. } => stride != size(base) || has_padding(source, base),
        TypeInner::Struct { ref members, span } => {
            members.iter().map(|it| size(it.ty)).sum::<u32>() != span
                || members.iter().any(|it| has_padding(source, it.ty))
        }
        _ => false,
    }
}

/// Writes a constant expression at the start of `bytes`, which are zero.
fn write_constant(source: Source, expression: Handle<Expression>, bytes: &mut [u8]) {
    let type_of = |expression: Handle<Expression>| source.info[expression].inner_with(&source.module.types);
    let ty = type_of(expression);
    let mut write_part =
        |index, part| write_constant(source, part, &mut bytes[types::part_offset(ty, index) as usize..]);
    match source.module.global_expressions[expression] {
        Expression::Splat { size, value } => (0..size as u32).for_each(|lane| write_part(lane, value)),
        Expression::Compose { ref components, .. } => {
            let mut index = 0;
            for &component in components {
                write_part(index, component);
                // A vector may be made of shorter ones.
                let is_vector = matches!(ty, TypeInner::Vector { .. });
                index += types::part_count(source.module, type_of(component)).filter(|_| is_vector).unwrap_or(1);
            }
        }
        Expression::Constant(named) => write_constant(source, source.module.constants[named].init, bytes),
        Expression::Literal(literal) => {
            let width = usize::from(literal.width());
            bytes[..width].copy_from_slice(&types::literal_bits(literal).to_le_bytes()[..width]);
        }
        _ => {}
    }
}
