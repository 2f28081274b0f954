//! Drops the writes that fall outside their object.
//!
//! WebGPU lets such a write land anywhere in its binding, and browsers clamp it to the last element. A native GPU
//! writes into padding, so kernels that run a little past their buffer work there.
//!
//! The address that an access uses has 32 bits, and can wrap around into the object. So each pointer also carries its
//! exact position, in 64 bits, and its object's size. Both die as dead code unless something writes through it, and
//! `integers::narrow` usually leaves one comparison of words, or none.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::points_to::{Analysis, Pointer, Pointers, Shape, Step};
use super::roots::{Extent, RootTable};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::wgsl_out::objects::Objects;
use crate::wgsl_out::rewrite::{Lowered, Lowering, Rewriter, Types, Words, rewrite};
use crate::wgsl_out::{MAX_OBJECT_BYTES, UniformValue};

/// A larger constant step counts as a variable one, so that no sum of constants overflows.
const MAX_CONSTANT_STEP: i64 = 1 << 16;

/// Puts each write in an `if`. A store of several lanes is split, so that those in bounds still land.
pub fn guard_writes(module: &mut Module, objects: &mut Objects, table: &RootTable) -> Result<(), Diagnostic> {
    let analysis = Analysis::with_steps(module, exact_steps);
    let globals = &mut module.globals;
    for (function, pointers) in module.functions.iter_mut().zip(&analysis.functions) {
        rewrite(function, Type::I64, &mut Guards { pointers, table, objects, globals })?;
    }
    Ok(())
}

/// Takes each index whole, since looking into `4 * i + 1` would miss that it wraps.
fn exact_steps(function: &Function) -> FxHashMap<Value, Step> {
    let mut steps = FxHashMap::default();
    function.body.visit(&mut |Instruction { op, operands, results, .. }| {
        let (&Op::Offset { stride }, &[_, index]) = (op, &operands[..]) else { return };
        let bytes = function
            .as_constant(index)
            .and_then(|bits| function.ty(index).sign_extend(bits).checked_mul(stride.into()));
        let shape = match bytes.filter(|bytes| (-MAX_CONSTANT_STEP..=MAX_CONSTANT_STEP).contains(bytes)) {
            Some(bytes) => Shape { scale: 0, constant: bytes as i32 },
            None => Shape { scale: stride, constant: 0 },
        };
        steps.insert(results[0], Step { index, shape });
    });
    steps
}

struct Guards<'a> {
    pointers: &'a Pointers,
    table: &'a RootTable,
    objects: &'a mut Objects,
    globals: &'a mut Vec<Global>,
}

/// A pointer that is `index * target.shape.scale + target.shape.constant` bytes into its object.
struct Tracked {
    address: Value,
    target: Pointer,
    index: Value,
    /// The size of its object, where it may have several.
    size: Option<Value>,
}

/// `index * factor + addend`, in 64 bits.
fn scaled(builder: &mut Builder, index: Value, factor: u32, addend: i64) -> Value {
    let product = match factor {
        0 => builder.int(Type::I64, 0),
        1 => index,
        _ if factor.is_power_of_two() => builder.binary_constant(BinaryOp::Shl, index, factor.ilog2().into()),
        _ => builder.binary_constant(BinaryOp::Mul, index, factor.into()),
    };
    if addend == 0 { product } else { builder.binary_constant(BinaryOp::Add, product, addend as u64) }
}

/// Whether `bytes` bytes, at `index * shape.scale + shape.constant`, lie within `size`, a multiple of `granule`.
fn is_within(
    builder: &mut Builder,
    (index, shape): (Value, Shape),
    bytes: u32,
    (size, granule): (Value, u32),
) -> Value {
    let scale = if shape.scale == 0 { granule } else { shape.scale };
    let (start, step) = (i64::from(shape.constant), i64::from(scale));
    let index = scaled(builder, index, shape.scale.min(1), start.div_euclid(step));
    // The indices that fit are those below `(size + slack) / scale`.
    let slack = step - start.rem_euclid(step) - i64::from(bytes);
    let add = |builder: &mut Builder, word: Value, addend: i64| {
        let raised = if addend < 0 { builder.op_with(BinaryOp::UMax, word, -addend as u32) } else { word };
        builder.op_with(BinaryOp::Add, raised, addend as u32)
    };
    let count = if granule.is_multiple_of(scale) {
        let elements = builder.op_with(BinaryOp::LShr, size, scale.ilog2());
        add(builder, elements, slack.div_euclid(step))
    } else {
        let room = add(builder, size, slack);
        builder.op_with(BinaryOp::UDiv, room, scale)
    };
    let count = builder.resize(count, Type::I64, false);
    builder.compare(Comparison::ULt, index, count)
}

impl Lowering for Guards<'_> {
    fn split(&self, ty: Type) -> Option<Types> {
        ty.is_pointer().then(|| smallvec![ty, Type::I64, Type::I32])
    }

    fn parts(&mut self, rewriter: &mut Rewriter, value: Value, receiver: Option<Value>) -> Values {
        match receiver.filter(|_| rewriter.builder.ty(value).is_pointer()) {
            Some(receiver) => {
                let (tracked, wanted) =
                    (self.tracked(rewriter, value), self.pointers.get(rewriter.builder.function, receiver));
                let (own, builder) = (tracked.target.shape, &mut rewriter.builder);
                let difference = i64::from(own.constant) - i64::from(wanted.shape.constant);
                let factor = own.scale.checked_div(wanted.shape.scale).unwrap_or(0);
                let index = scaled(
                    builder,
                    tracked.index,
                    factor,
                    difference.checked_div(wanted.shape.scale.into()).unwrap_or(0),
                );
                let size = if wanted.only_root().is_some() { builder.word(0) } else { self.size(builder, &tracked) };
                smallvec![tracked.address, index, size]
            }
            None => smallvec![rewriter.get(value)],
        }
    }

    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let Instruction { op, operands, results, .. } = instruction;
        let ty = results.first().map(|&result| rewriter.builder.ty(result));
        Ok(match *op {
            Op::Store(access) => self.store(rewriter, operands, access),
            Op::Copy { bytes, .. } | Op::Zero { bytes, .. } => self.guard(rewriter, instruction, bytes),
            Op::Atomic(..) if operands.len() > 1 => {
                self.guard(rewriter, instruction, rewriter.builder.ty(operands[1]).bits() / 8)
            }
            Op::Select if ty.is_some_and(Type::is_pointer) => {
                let [a, b] = [1, 2].map(|arm| self.parts(rewriter, operands[arm], Some(results[0])));
                let condition = rewriter.get(operands[0]);
                Lowered::Into(vec![(0..3).map(|part| rewriter.builder.select(condition, a[part], b[part])).collect()])
            }
            _ if ty.is_some_and(Type::is_pointer) => self.new_pointers(rewriter, instruction),
            _ => Lowered::Kept,
        })
    }
}

impl Guards<'_> {
    fn tracked(&self, rewriter: &mut Rewriter, value: Value) -> Tracked {
        let (target, parts) = (self.pointers.get(rewriter.builder.function, value), rewriter.parts(value));
        let index = parts.get(1).copied().unwrap_or_else(|| rewriter.builder.int(Type::I64, 0));
        Tracked { address: parts[0], index, size: parts.get(2).copied(), target }
    }

    fn size(&mut self, builder: &mut Builder, pointer: &Tracked) -> Value {
        match pointer.target.only_root() {
            Some(root) => self.size_of_root(builder, root),
            None => pointer.size.unwrap_or_else(|| builder.word(0)),
        }
    }

    fn size_of_root(&mut self, builder: &mut Builder, root: GlobalId) -> Value {
        match self.table.extent(root) {
            Extent::Fixed(bytes) => builder.word(bytes),
            Extent::Trusted => builder.word(MAX_OBJECT_BYTES),
            Extent::Binding => {
                let address = builder.global_address(root, self.globals[root.index()].space);
                builder.value(Op::BufferSize, &[address], Type::I32)
            }
            Extent::Part { argument, .. } => {
                let name = format!("{}_size", self.globals[root.index()].name);
                self.objects.uniform(self.globals, builder, &name, UniformValue::BufferSize { argument })
            }
        }
    }

    /// Keeps an instruction that gives pointers, and follows their positions.
    fn new_pointers(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Lowered {
        let Instruction { op, operands, results, .. } = instruction;
        let (mut index, mut size) = (rewriter.builder.int(Type::I64, 0), rewriter.builder.word(0));
        if matches!(op, Op::Offset { .. } | Op::Convert(Conversion::AddressSpace)) {
            let base = self.tracked(rewriter, operands[0]);
            (index, size) = (base.index, base.size.unwrap_or(size));
            if let Some(step) = self.pointers.steps.get(&results[0]).filter(|step| step.shape.scale != 0) {
                let (added, builder) = (rewriter.get(step.index), &mut rewriter.builder);
                let (added, scale) = (builder.resize(added, Type::I64, true), base.target.shape.plus(step.shape).scale);
                let before = scaled(builder, index, base.target.shape.scale / scale, 0);
                index = scaled(builder, added, step.shape.scale / scale, 0);
                if base.target.shape.scale != 0 {
                    index = builder.binary(BinaryOp::Add, before, index);
                }
            }
        }
        let operands = operands.iter().map(|&operand| rewriter.get(operand)).collect();
        rewriter.builder.push(Instruction { operands, ..instruction.clone() });
        Lowered::Into(results.iter().map(|&result| smallvec![result, index, size]).collect())
    }

    /// Whether `bytes` bytes, `start` bytes past the pointer, lie within its object.
    fn is_in_bounds(&mut self, builder: &mut Builder, pointer: &Tracked, start: u32, bytes: u32) -> Value {
        let Pointer { roots, shape, is_decoded, .. } = &pointer.target;
        let further = Shape { scale: 0, constant: start as i32 };
        if roots.iter().all(|&root| self.table.extent(root) == Extent::Trusted) {
            return builder.bool(true);
        }
        if !is_decoded {
            let size = (self.size(builder, pointer), self.table.granule(roots));
            return is_within(builder, (pointer.index, shape.plus(further)), bytes, size);
        }
        // Its object is not known, so any will do. Its position counts from where it was loaded.
        let (address, mut is_inside) =
            (builder.convert(Conversion::PointerToInteger, pointer.address, Type::I64), builder.bool(false));
        for &root in roots {
            let first = builder.global_address(root, self.globals[root.index()].space);
            let first = builder.convert(Conversion::PointerToInteger, first, Type::I64);
            let position = (builder.binary(BinaryOp::Sub, address, first), Shape::UNKNOWN.plus(further));
            let size = (self.size_of_root(builder, root), 1);
            let is_in_root = is_within(builder, position, bytes, size);
            is_inside = builder.binary(BinaryOp::Or, is_inside, is_in_root);
        }
        let (moved, span) = (scaled(builder, pointer.index, 1, 1 << 31), builder.int(Type::I64, 1 << 32));
        let has_not_wrapped = builder.compare(Comparison::ULt, moved, span);
        builder.binary(BinaryOp::And, is_inside, has_not_wrapped)
    }

    /// An atomic that is dropped gives zero.
    fn guard(&mut self, rewriter: &mut Rewriter, write: &Instruction, bytes: u32) -> Lowered {
        let pointer = self.tracked(rewriter, write.operands[0]);
        let operands: Values = write.operands.iter().map(|&operand| rewriter.get(operand)).collect();
        let builder = &mut rewriter.builder;
        let types: Vec<Type> = write.results.iter().map(|&result| builder.ty(result)).collect();
        let is_in_bounds = self.is_in_bounds(builder, &pointer, 0, bytes);
        if builder.function.as_constant(is_in_bounds) == Some(1) {
            return Lowered::Kept;
        }
        let perform = |builder: &mut Builder| builder.emit(write.op.clone(), &operands, &types);
        let zeros = |builder: &mut Builder| types.iter().map(|&ty| builder.constant(ty, 0)).collect();
        Lowered::values(&builder.if_else(is_in_bounds, perform, zeros))
    }

    /// `merge_stores` joins the pieces again where that is safe.
    fn store(&mut self, rewriter: &mut Rewriter, operands: &[Value], access: MemoryAccess) -> Lowered {
        let pointer = self.tracked(rewriter, operands[0]);
        let lanes: Values = operands[1..].iter().map(|&operand| rewriter.get(operand)).collect();
        let builder = &mut rewriter.builder;
        let lane_bytes = builder.ty(lanes[0]).bits() / 8;
        let all_fit = self.is_in_bounds(builder, &pointer, 0, lane_bytes * lanes.len() as u32);
        if builder.function.as_constant(all_fit) == Some(1) {
            return Lowered::Kept;
        }
        // A store to part of a word takes atomics, so lanes that fill one stay together.
        let piece_bytes = lane_bytes.max(access.align.min(4));
        for (piece, start) in lanes.chunks((piece_bytes / lane_bytes) as usize).zip((0..).step_by(piece_bytes as usize))
        {
            let fits = self.is_in_bounds(builder, &pointer, start, lane_bytes * piece.len() as u32);
            let address = builder.offset_bytes(pointer.address, start);
            builder.if_then(fits, |builder| builder.store(address, piece, access));
        }
        Lowered::REMOVED
    }
}
