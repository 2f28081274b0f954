//! Turns an access of any size and alignment into accesses to the elements of one root.
//!
//! A load reads each word that it touches, and shifts the bytes into place. A store to part of a word must leave the
//! other bytes to their owners, who may be writing them at the same time. So in shared memory it clears and sets its
//! own bits with two atomics.

use super::join_lanes;
use super::shape::Offset;
use super::usage::Representation;
use crate::ir::BinaryOp::{Add, And, LShr, Mul, Or, Shl, Sub, Xor};
use crate::ir::*;
use crate::wgsl_out::words::{WORD_ACCESS, Words};
use crate::wgsl_out::work_items::group_size;

/// What is needed to locate an access in any root.
#[derive(Clone, Copy)]
pub struct Roots<'a> {
    pub globals: &'a [Global],
    pub representations: &'a [Representation],
    /// The private root that lives in a buffer.
    pub scratch: Option<GlobalId>,
    /// The private roots that live in local memory, where the work-items' copies of a word lie side by side.
    pub side_by_side: &'a [GlobalId],
    /// See [`join_lanes`].
    pub joins_lanes: bool,
}

/// The place and alignment of one access, in one root.
#[derive(Clone, Copy)]
pub struct Location {
    root: GlobalId,
    pub(super) space: AddressSpace,
    pub(super) representation: Representation,
    offset: Offset,
    access: MemoryAccess,
    /// Set if the root is the scratch buffer: the number of words that each work-item has there.
    scratch_words: Option<u32>,
    is_side_by_side: bool,
    joins_lanes: bool,
}

impl Roots<'_> {
    pub fn locate(self, root: GlobalId, offset: Offset, access: MemoryAccess) -> Location {
        let (space, representation) = (self.globals[root.index()].space, self.representations[root.index()]);
        let scratch_words = (self.scratch == Some(root)).then(|| self.globals[root.index()].size / 4);
        Location {
            root,
            space,
            representation,
            offset,
            access,
            scratch_words,
            is_side_by_side: self.side_by_side.contains(&root),
            joins_lanes: self.joins_lanes,
        }
    }
}

impl Location {
    /// The address of the word that holds the byte `bytes` further on.
    pub(super) fn word_address(self, builder: &mut Builder, bytes: u32) -> Value {
        let (root, size) = (builder.global_address(self.root, self.space), self.representation.bytes());
        let offset = self.offset.plus_bytes(bytes);
        if self.scratch_words.is_some() || self.is_side_by_side {
            let word = offset.element(builder, 4);
            let row = self.scratch_words.map_or(word, |words| scratch_row(builder, word, words));
            let (width, column) = (group_size(builder), builder.work_item(WorkItemQuery::LocalLinearId, 0, Type::I32));
            let start = builder.op(Mul, row, width);
            let index = builder.op(Add, start, column);
            return builder.offset(root, index, 4);
        }
        if let Some(remainder) = offset.shape.remainder(size) {
            let index = offset.element(builder, size);
            let element = builder.offset(root, index, size);
            return builder.offset_bytes(element, remainder & !3);
        }
        // Counting words from one index lets the words of a vector share it.
        let (first, further) = if bytes.is_multiple_of(4) { (self.offset, bytes / 4) } else { (offset, 0) };
        let first = first.element(builder, 4);
        let index = builder.op_with(Add, first, further);
        builder.offset(root, index, 4)
    }

    /// The byte of its word at which the access starts, if that is known at compile time.
    fn byte_in_word(self) -> Option<u32> {
        self.offset.shape.remainder(4).or((self.access.align >= 4).then_some(0))
    }

    /// Computes the bit of its word at which the access starts.
    pub(super) fn shift(self, builder: &mut Builder) -> Value {
        if let Some(byte) = self.byte_in_word() {
            return builder.word(byte * 8);
        }
        let bytes = self.offset.bytes(builder);
        let byte = builder.op_with(And, bytes, 3);
        builder.op_with(Mul, byte, 8)
    }

    /// For each word that an access of `size` bytes may touch, the offset of one byte in it, counted from the start of
    /// the access.
    fn touched(self, size: u32) -> Vec<u32> {
        let words = size.div_ceil(4);
        let latest_start = self.byte_in_word().unwrap_or(4 - self.access.align.clamp(1, 4));
        let spills = (latest_start + size).div_ceil(4) > words;
        (0..words).map(|word| word * 4).chain(spills.then_some(size - 1)).collect()
    }

    /// How many words, from the one that holds the byte `bytes` further on, one operation can move.
    fn run_length(self, bytes: u32) -> usize {
        let Representation { lanes, .. } = self.representation;
        self.offset.plus_bytes(bytes).shape.remainder(lanes * 4).map_or(1, |remainder| lanes - remainder / 4) as usize
    }

    fn element_access(self) -> MemoryAccess {
        MemoryAccess { volatile: self.access.volatile && self.representation.atomic, ..WORD_ACCESS }
    }

    /// Reads `size` bytes as words of type `ty`. Bytes past the end, in the last word, are undefined.
    pub fn load(self, builder: &mut Builder, size: u32, ty: Type) -> Values {
        let touched = self.touched(size);
        let mut words = Values::new();
        while let Some(&byte) = touched.get(words.len()) {
            let lanes = self.run_length(byte).min(touched.len() - words.len());
            let address = self.word_address(builder, byte);
            words.extend(builder.load(address, self.representation.scalar.ir_type(), lanes, self.element_access()));
        }
        if self.byte_in_word() != Some(0) {
            let (whole, shift) = (cast(builder, &words, Type::I32), self.shift(builder));
            let shifted_word = |word: usize| {
                let low = builder.op(LShr, whole[word], shift);
                let high = whole.get(word + 1).map(|&next| shift_by_rest(builder, Shl, next, shift));
                high.map_or(low, |high| builder.op(Or, low, high))
            };
            words = (0..size.div_ceil(4) as usize).map(shifted_word).collect();
        }
        cast(builder, &words, ty)
    }

    /// Writes the first `size` bytes of `words`.
    pub fn store(self, builder: &mut Builder, size: u32, words: &[Value]) {
        // Only a program that casts `constant` away, or a pointer with other possible roots, gets here.
        if self.space == AddressSpace::Constant {
            return;
        }
        let can_follow_on = size <= 2 && size.is_multiple_of(self.offset.shape.scale);
        if self.joins_lanes && self.representation.atomic && can_follow_on && !self.access.volatile {
            return self.store_with_neighbours(builder, size, words);
        }
        if self.byte_in_word().is_none() && size.is_multiple_of(4) {
            return self.store_probably_aligned(builder, size, words);
        }
        if self.byte_in_word() != Some(0) || !size.is_multiple_of(4) {
            return self.store_unaligned(builder, size, words);
        }
        let words = cast(builder, words, self.representation.scalar.ir_type());
        let mut done = 0;
        while done < words.len() {
            // WGSL can assign a whole vector or one lane.
            let run = self.run_length(done as u32 * 4).min(words.len() - done);
            let lanes = if run == self.representation.lanes as usize { run } else { 1 };
            let address = self.word_address(builder, done as u32 * 4);
            builder.store(address, &words[done..done + lanes], self.element_access());
            done += lanes;
        }
    }

    fn store_with_neighbours(self, builder: &mut Builder, size: u32, words: &[Value]) {
        let part = (self.offset.bytes(builder), size, cast(builder, words, Type::I32)[0]);
        let whole = |builder: &mut Builder, word| {
            let address = self.word_address(builder, 0);
            builder.store(address, &[word], self.element_access());
        };
        join_lanes::store(builder, part, whole, |builder| self.store_unaligned(builder, size, words));
    }

    /// Stores whole words whose alignment is not proven. They nearly always are aligned, so a test at run time avoids
    /// the atomics.
    fn store_probably_aligned(self, builder: &mut Builder, size: u32, words: &[Value]) {
        let (shift, zero) = (self.shift(builder), builder.word(0));
        let is_aligned = builder.compare(Comparison::Eq, shift, zero);
        let aligned = |builder: &mut Builder| {
            Self { access: MemoryAccess { align: 4, ..self.access }, ..self }.store(builder, size, words);
            Values::new()
        };
        let unaligned = |builder: &mut Builder| {
            self.store_unaligned(builder, size, words);
            Values::new()
        };
        builder.if_else(is_aligned, aligned, unaligned);
    }

    /// Stores bytes that may start and end anywhere in a word.
    fn store_unaligned(self, builder: &mut Builder, size: u32, words: &[Value]) {
        let mask = |word: u32| u32::MAX >> (32 - 8 * (size - word * 4).min(4));
        let masks: Values = (0..words.len() as u32).map(|word| builder.word(mask(word))).collect();
        let words = cast(builder, words, Type::I32);
        let words: Values = words.iter().zip(&masks).map(|(&word, &mask)| builder.op(And, word, mask)).collect();
        let shift = self.shift(builder);
        for (position, byte) in self.touched(size).into_iter().enumerate() {
            let [mask, bits] = [&masks, &words].map(|source| {
                let zero = builder.word(0);
                let from_this_word = source.get(position).map_or(zero, |&word| builder.op(Shl, word, shift));
                let previous = position.checked_sub(1).map(|previous| source[previous]);
                let from_previous_word = previous.map_or(zero, |word| shift_by_rest(builder, LShr, word, shift));
                builder.op(Or, from_this_word, from_previous_word)
            });
            let address = self.word_address(builder, byte);
            self.store_masked(builder, address, mask, bits);
        }
    }

    /// Replaces the bits of one word that `mask` selects. `bits` has no others set.
    fn store_masked(self, builder: &mut Builder, address: Value, mask: Value, bits: Value) {
        let ty = self.representation.scalar.ir_type();
        let others = builder.unary(UnaryOp::Not, mask);
        let word = if builder.function.as_constant(others) == Some(0) {
            bits
        } else if self.representation.atomic {
            // Unlike one `xor` of old and new, this is right when several work-items store the same value.
            let kept = builder.op(Or, others, bits);
            builder.emit(Op::Atomic(AtomicOp::Update(And), Consistency::RELAXED), &[address, kept], &[Type::I32]);
            if builder.function.as_constant(bits) != Some(0) {
                builder.emit(Op::Atomic(AtomicOp::Update(Or), Consistency::RELAXED), &[address, bits], &[Type::I32]);
            }
            return;
        } else {
            let old = builder.load(address, ty, 1, WORD_ACCESS)[0];
            let old = builder.convert(Conversion::Bitcast, old, Type::I32);
            let kept = builder.op(And, old, others);
            builder.op(Or, kept, bits)
        };
        let word = builder.convert(Conversion::Bitcast, word, ty);
        builder.store(address, &[word], self.element_access());
    }
}

/// The row in the scratch buffer of this work-item's `word`, out of the `words` that it has. Each group of a dispatch
/// has a block, in which the work-items' copies of a word lie side by side, so that their accesses coalesce.
fn scratch_row(builder: &mut Builder, word: Value, words: u32) -> Value {
    let mut group = builder.word(0);
    for dimension in (0..3).rev() {
        let [id, count] = [WorkItemQuery::GroupId, WorkItemQuery::GroupCount]
            .map(|query| builder.work_item(query, dimension, Type::I32));
        let earlier = builder.op(Mul, group, count);
        group = builder.op(Add, earlier, id);
    }
    let first_row = builder.op_with(Mul, group, words);
    builder.op(Add, first_row, word)
}

pub fn cast(builder: &mut Builder, words: &[Value], ty: Type) -> Values {
    words.iter().map(|&word| builder.convert(Conversion::Bitcast, word, ty)).collect()
}

/// Shifts by `32 - count` bits, giving 0 for a count of 0.
fn shift_by_rest(builder: &mut Builder, op: BinaryOp, word: Value, count: Value) -> Value {
    match builder.function.as_constant(count) {
        Some(0) => count,
        Some(_) => {
            let width = builder.word(32);
            let rest = builder.op(Sub, width, count);
            builder.op(op, word, rest)
        }
        None => {
            let (once, rest) = (builder.op_with(op, word, 1), builder.op_with(Xor, count, 31));
            builder.op(op, once, rest)
        }
    }
}
