//! Replaces each pointer by a tag and an index, and each operation on pointers by arithmetic on those.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::access::{Location, Roots, cast};
use super::addresses::{self, NULL_TAG, tag_of};
use super::points_to::{Pointer, Pointers};
use super::shape::{Offset, Shape};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::wgsl_out::rewrite::{Lowered, Lowering, Rewriter, Types};
use crate::wgsl_out::words::{WORD_ACCESS, Words};

/// Copies and fills move this many bytes at a time, and become a loop past `MAX_UNROLLED_BYTES`.
const CHUNK_BYTES: u32 = 16;
const MAX_UNROLLED_BYTES: u32 = 128;

pub struct Lowerer<'a> {
    pub pointers: &'a Pointers,
    pub roots: Roots<'a>,
    /// For the result of each `Op::BufferSize` so far: its root's length in elements, and the bytes of an element.
    pub lengths: FxHashMap<Value, (Value, u32)>,
}

/// A pointer as it is at run time, with what is known of it.
#[derive(Clone)]
struct Address {
    pointer: Pointer,
    tag: Value,
    offset: Offset,
}

impl Lowering for Lowerer<'_> {
    fn split(&self, ty: Type) -> Option<Types> {
        ty.is_pointer().then(|| smallvec![Type::I32; 2])
    }

    fn parts(&mut self, rewriter: &mut Rewriter, value: Value, receiver: Option<Value>) -> Values {
        match receiver {
            Some(receiver) if rewriter.builder.ty(value).is_pointer() => {
                let address = self.address(rewriter, value);
                let shape = self.pointers.get(rewriter.builder.function, receiver).shape;
                smallvec![address.tag, address.offset.index_in(&mut rewriter.builder, shape)]
            }
            _ => rewriter.parts(value),
        }
    }

    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let Instruction { operands, results, .. } = instruction;
        if let Some(elements) = self.element_count(&mut rewriter.builder, instruction) {
            return Ok(Lowered::value(elements));
        }
        let is_pointer = |value: &Value| rewriter.builder.ty(*value).is_pointer();
        if !operands.iter().chain(results).any(is_pointer) {
            return Ok(Lowered::Kept);
        }
        Ok(match instruction.op {
            Op::Load(access) => self.load(rewriter, instruction, access),
            Op::Store(access) => self.store(rewriter, operands, access),
            Op::Copy { bytes, align } | Op::Zero { bytes, align } => self.copy(rewriter, operands, bytes, align),
            Op::Atomic(op, _) => self.atomic(rewriter, instruction, op)?,
            Op::Offset { .. } => Lowered::Into(vec![self.offset(rewriter, instruction)]),
            Op::Select => {
                let [a, b] = [1, 2].map(|arm| self.parts(rewriter, operands[arm], Some(results[0])));
                let condition = rewriter.get(operands[0]);
                Lowered::Into(vec![(0..2).map(|part| rewriter.builder.select(condition, a[part], b[part])).collect()])
            }
            Op::Compare(comparison) => Lowered::value(self.compare(rewriter, comparison, operands)),
            Op::PointerDifference => {
                let [a, b] =
                    [0, 1].map(|side| self.address(rewriter, operands[side]).offset.bytes(&mut rewriter.builder));
                let builder = &mut rewriter.builder;
                let difference = builder.op(BinaryOp::Sub, a, b);
                Lowered::value(builder.resize(difference, builder.size_type, true))
            }
            Op::BufferSize => Lowered::value(self.buffer_size(&mut rewriter.builder, instruction)),
            Op::PointsInto(space) => Lowered::value(self.points_into(rewriter, operands[0], space)),
            Op::Convert(Conversion::PointerToInteger) => Lowered::value(self.encode(rewriter, operands[0])),
            Op::Convert(Conversion::IntegerToPointer) => {
                let integer = rewriter.get(operands[0]);
                Lowered::Into(vec![Values::from_slice(&addresses::decode(&mut rewriter.builder, integer))])
            }
            Op::Convert(_) => {
                let address = self.address(rewriter, operands[0]);
                Lowered::Into(vec![smallvec![address.tag, address.offset.index]])
            }
            _ => return Err(Diagnostic::error(instruction.span, "WebGPU cannot express this use of a pointer")),
        })
    }
}

impl Lowerer<'_> {
    fn address(&self, rewriter: &mut Rewriter, value: Value) -> Address {
        let pointer = self.pointers.get(rewriter.builder.function, value);
        let (parts, builder) = (rewriter.parts(value), &mut rewriter.builder);
        let tag = match (&pointer.roots[..], pointer.nullable) {
            ([], false) => builder.word(NULL_TAG),
            (&[root], false) => builder.word(tag_of(root)),
            _ if parts.len() == 2 => parts[0],
            _ => builder.word(NULL_TAG),
        };
        let index = if pointer.shape.scale == 0 { builder.word(0) } else { parts[1] };
        Address { tag, offset: Offset { index, shape: pointer.shape }, pointer }
    }

    fn offset(&self, rewriter: &mut Rewriter, instruction: &Instruction) -> Values {
        let (base, step) =
            (self.address(rewriter, instruction.operands[0]), self.pointers.steps[&instruction.results[0]]);
        let (index, builder) = (rewriter.get(step.index), &mut rewriter.builder);
        let index = builder.resize(index, Type::I32, true);
        smallvec![base.tag, base.offset.plus(builder, Offset { index, shape: step.shape }).index]
    }

    /// Pointers into one root compare by offset, and others by tag.
    fn compare(&self, rewriter: &mut Rewriter, comparison: Comparison, operands: &[Value]) -> Value {
        let [a, b] = [0, 1].map(|side| self.address(rewriter, operands[side]));
        let builder = &mut rewriter.builder;
        // Offsets are signed, since loops often stop at a pointer just before an array.
        let (within, across) = match comparison {
            Comparison::ULt => (Comparison::SLt, Comparison::ULt),
            Comparison::ULe => (Comparison::SLe, Comparison::ULt),
            equality => (equality, equality),
        };
        let shape = a.offset.shape.join(b.offset.shape);
        let [index_a, index_b] = [&a, &b].map(|side| side.offset.index_in(builder, shape));
        let same_root = builder.compare(Comparison::Eq, a.tag, b.tag);
        let (within, across) = (builder.compare(within, index_a, index_b), builder.compare(across, a.tag, b.tag));
        builder.select(same_root, within, across)
    }

    fn points_into(&self, rewriter: &mut Rewriter, pointer: Value, space: AddressSpace) -> Value {
        let (address, builder) = (self.address(rewriter, pointer), &mut rewriter.builder);
        let mut found = builder.bool(false);
        for &root in &address.pointer.roots {
            let root_space = self.roots.globals[root.index()].space;
            if root_space == space || (root_space, space) == (AddressSpace::Constant, AddressSpace::Global) {
                let tag = builder.word(tag_of(root));
                let matches = builder.compare(Comparison::Eq, address.tag, tag);
                found = builder.binary(BinaryOp::Or, found, matches);
            }
        }
        found
    }

    fn encode(&self, rewriter: &mut Rewriter, pointer: Value) -> Value {
        let (address, builder) = (self.address(rewriter, pointer), &mut rewriter.builder);
        let bytes = address.offset.bytes(builder);
        addresses::encode(builder, address.tag, bytes)
    }

    /// Computes a root's size in bytes. After this pass `Op::BufferSize` counts elements, as `arrayLength` does.
    fn buffer_size(&mut self, builder: &mut Builder, instruction: &Instruction) -> Value {
        let root = self.pointers.get(builder.function, instruction.operands[0]).roots[0];
        let address = builder.global_address(root, self.roots.globals[root.index()].space);
        let length = builder.value(Op::BufferSize, &[address], Type::I32);
        let bytes = self.roots.representations[root.index()].bytes();
        self.lengths.insert(instruction.results[0], (length, bytes));
        builder.op_with(BinaryOp::Mul, length, bytes)
    }

    /// Simplifies `size >> shift`, which bounds tests use to count elements, so that it starts from the root's length.
    fn element_count(&self, builder: &mut Builder, Instruction { op, operands, .. }: &Instruction) -> Option<Value> {
        let &(length, bytes) = self.lengths.get(operands.first().filter(|_| *op == Op::Binary(BinaryOp::LShr))?)?;
        let shift = builder.function.as_constant(operands[1])? as u32;
        Some(match shift.checked_sub(bytes.ilog2()) {
            Some(rest) => builder.op_with(BinaryOp::LShr, length, rest),
            None => builder.op_with(BinaryOp::Mul, length, bytes >> shift),
        })
    }

    /// Performs an access on whichever root the address is in. With none, it does nothing and gives zeros.
    fn dispatch(
        &self,
        builder: &mut Builder,
        (address, access): (&Address, MemoryAccess),
        results: &[Type],
        perform: impl Fn(&mut Builder, Location) -> Values,
    ) -> Values {
        let locate = |root| self.roots.locate(root, address.offset, access);
        match address.pointer.roots[..] {
            [] => results.iter().map(|&ty| builder.constant(ty, 0)).collect(),
            [root] => perform(builder, locate(root)),
            [first, second] => {
                let tag = builder.word(tag_of(first));
                let is_first = builder.compare(Comparison::Eq, address.tag, tag);
                builder.if_else(is_first, |it| perform(it, locate(first)), |it| perform(it, locate(second)))
            }
            [ref listed @ .., _] => {
                let label = builder.function.new_label();
                let cases = Vec::from_iter(listed.iter().map(|&root| vec![tag_of(root).into()])).into();
                let blocks = address.pointer.roots.iter().map(|&root| {
                    builder.begin_block();
                    let values = perform(builder, locate(root));
                    builder.end_block(Jump::Break(label), &values)
                });
                let blocks = blocks.collect();
                builder.region(Op::Switch { label, cases }, &[address.tag], blocks, results)
            }
        }
    }

    fn load_words(&self, builder: &mut Builder, from: (&Address, MemoryAccess), size: u32, ty: Type) -> Values {
        let types = vec![ty; size.div_ceil(4) as usize];
        self.dispatch(builder, from, &types, |builder, location| location.load(builder, size, ty))
    }

    fn store_words(&self, builder: &mut Builder, to: (&Address, MemoryAccess), size: u32, words: &[Value]) {
        self.dispatch(builder, to, &[], |builder, location| {
            location.store(builder, size, words);
            Values::new()
        });
    }

    fn load(&self, rewriter: &mut Rewriter, instruction: &Instruction, access: MemoryAccess) -> Lowered {
        let (address, builder) = (self.address(rewriter, instruction.operands[0]), &mut rewriter.builder);
        let (ty, count) = (builder.ty(instruction.results[0]), instruction.results.len());
        let word_type = if ty == Type::F32 { ty } else { Type::I32 };
        let mut lanes = self.load_words(builder, (&address, access), ty.bits() / 8 * count as u32, word_type);
        if ty != word_type {
            lanes = builder.reinterpret(&lanes, ty);
        }
        Lowered::values(&lanes[..count])
    }

    fn store(&self, rewriter: &mut Rewriter, operands: &[Value], access: MemoryAccess) -> Lowered {
        let address = self.address(rewriter, operands[0]);
        let mut lanes: Values = operands[1..].iter().map(|&lane| rewriter.get(lane)).collect();
        let builder = &mut rewriter.builder;
        let bits = builder.ty(lanes[0]).bits();
        let size = bits / 8 * lanes.len() as u32;
        if bits != 32 {
            lanes = builder.reinterpret(&lanes, Type::I32);
        }
        self.store_words(builder, (&address, access), size, &lanes);
        Lowered::REMOVED
    }

    /// Copies from the second operand, or fills with zeros if there is none.
    fn copy(&self, rewriter: &mut Rewriter, operands: &[Value], bytes: u32, align: u32) -> Lowered {
        let addresses: Vec<Address> = operands.iter().map(|&operand| self.address(rewriter, operand)).collect();
        let access = MemoryAccess { align, volatile: false };
        let first_root = addresses[0].pointer.roots.first();
        let ty = first_root.map_or(Type::I32, |root| self.roots.representations[root.index()].scalar.ir_type());
        let chunk = |builder: &mut Builder, at: Offset, size: u32| {
            let advance = |address: &Address| Address { offset: address.offset.plus(builder, at), ..address.clone() };
            let moved: Vec<Address> = addresses.iter().map(advance).collect();
            let words = match moved.get(1) {
                Some(source) => self.load_words(builder, (source, access), size, ty),
                None => smallvec![builder.constant(ty, 0); size.div_ceil(4) as usize],
            };
            self.store_words(builder, (&moved[0], access), size, &words);
        };
        let builder = &mut rewriter.builder;
        let looped = if bytes > MAX_UNROLLED_BYTES { bytes / CHUNK_BYTES } else { 0 };
        if looped > 0 {
            let shape = Shape { scale: CHUNK_BYTES, constant: 0 };
            builder.repeat(looped, |builder, index| chunk(builder, Offset { index, shape }, CHUNK_BYTES));
        }
        let start = Offset { index: builder.word(0), shape: Shape::default() };
        for done in (looped * CHUNK_BYTES..bytes).step_by(CHUNK_BYTES as usize) {
            chunk(builder, start.plus_bytes(done), (bytes - done).min(CHUNK_BYTES));
        }
        Lowered::REMOVED
    }

    fn atomic(&self, rewriter: &mut Rewriter, instruction: &Instruction, op: AtomicOp) -> Result<Lowered, Diagnostic> {
        let address = self.address(rewriter, instruction.operands[0]);
        let operands: Values = instruction.operands[1..].iter().map(|&operand| rewriter.get(operand)).collect();
        let builder = &mut rewriter.builder;
        let ty = operands.iter().chain(&instruction.results).next().map_or(Type::I32, |&value| builder.ty(value));
        if ty.bits() > 32 {
            return Err(Diagnostic::error(instruction.span, format!("WebGPU has no {}-bit atomics", ty.bits()))
                .with_hint("use 32-bit atomics, or run the kernel on the simulator"));
        }
        let bytes = ty.bits() / 8;
        if address.offset.shape.remainder(bytes).is_some_and(|remainder| remainder != 0) {
            return Err(Diagnostic::error(instruction.span, "WebGPU cannot run an atomic at a misaligned address")
                .with_hint(format!("align the variable to {bytes} bytes, or run the kernel on the simulator")));
        }
        if bytes < 4 {
            let types = vec![ty; instruction.results.len()];
            let perform =
                |builder: &mut Builder, location: Location| location.narrow_atomic(builder, op, &operands, ty);
            return Ok(Lowered::values(&self.dispatch(
                builder,
                (&address, MemoryAccess::aligned(bytes)),
                &types,
                perform,
            )));
        }
        let (operands, types) = (cast(builder, &operands, Type::I32), vec![Type::I32; instruction.results.len()]);
        let perform = |builder: &mut Builder, location: Location| location.atomic(builder, op, &operands);
        let results = self.dispatch(builder, (&address, WORD_ACCESS), &types, perform);
        Ok(Lowered::values(&cast(builder, &results, ty)))
    }
}
