//! Drops the writes that fall outside their object: `p[i] = x` becomes `if (i < length) p[i] = x`.
//!
//! WebGPU lets such a write land anywhere in its binding, and browsers clamp it to the last element. A native GPU
//! writes into padding, so kernels that run a little past their buffer work there.
//!
//! An access uses a 32-bit offset, which can wrap around into the object. So each pointer gets companion values: its
//! exact position in 64 bits, and the size and tag of its root. They are dead code unless something writes through the
//! pointer, and `integers::narrow` usually reduces the test to one 32-bit comparison, or removes it.
//!
//! A pointer that is loaded or made from an integer has no known root. Its position is its whole address, whose owner
//! field (see `addresses`) says which object it may write. This pass therefore also does every conversion between
//! pointers and addresses, and afterwards no load or store has a pointer for its value.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::addresses::{NULL_TAG, OWNER_SHIFT, tag_of};
use super::points_to::{Analysis, Pointer, Pointers, Step};
use super::roots::{MAX_ROOTS, RootTable, Size};
use super::shape::Shape;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::wgsl_out::objects::Objects;
use crate::wgsl_out::rewrite::{Lowered, Lowering, Rewriter, Types, rewrite};
use crate::wgsl_out::words::Words;
use crate::wgsl_out::{MAX_OBJECT_BYTES, UniformValue};

/// A larger constant step counts as a variable one, so that no sum of constants overflows.
const MAX_CONSTANT_STEP: i64 = 1 << 16;

/// Tells the `if`s that this pass adds to a function from those of the source. They have the later labels.
#[derive(Clone, Copy)]
pub struct GuardLabels(Label);

impl GuardLabels {
    pub fn contains(self, label: Label) -> bool {
        label.0 > self.0.0
    }
}

/// Puts each write in an `if`, and returns the labels of those for each function.
pub fn guard_writes(
    module: &mut Module,
    objects: &mut Objects,
    table: &RootTable,
) -> Result<Vec<GuardLabels>, Diagnostic> {
    let analysis = Analysis::with_steps(module, exact_steps);
    if !analysis.escaped.is_empty() && module.globals.len() > MAX_ROOTS {
        let message =
            format!("on WebGPU, a kernel that stores pointers can have at most {MAX_ROOTS} arrays and strings");
        return Err(Diagnostic::error(module.kernels[0].span, message));
    }
    let mut labels = Vec::new();
    for (function, pointers) in module.functions.iter_mut().zip(&analysis.functions) {
        labels.push(GuardLabels(function.new_label()));
        rewrite(function, Type::I64, &mut Guards { pointers, table, objects, globals: &mut module.globals })?;
    }
    Ok(labels)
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

/// A pointer with its companion values.
struct Tracked {
    pointer: Value,
    target: Pointer,
    /// The pointer's position is `index * target.shape.scale + target.shape.constant`. That is in bytes from the start
    /// of its root, or its whole address if `target.is_decoded`.
    index: Value,
    /// The size of its root. Only meaningful if several roots are possible.
    size: Value,
    /// The tag of its root. Only meaningful if several roots are possible.
    tag: Value,
}

impl Tracked {
    fn parts(&self) -> Values {
        smallvec![self.pointer, self.index, self.size, self.tag]
    }

    fn position(&self, builder: &mut Builder) -> Value {
        let Shape { scale, constant } = self.target.shape;
        scaled(builder, self.index, scale, constant.into())
    }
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

/// `word + addend`, or zero if that would be negative.
fn add_saturating(builder: &mut Builder, word: Value, addend: i64) -> Value {
    let raised = if addend < 0 { builder.op_with(BinaryOp::UMax, word, -addend as u32) } else { word };
    builder.op_with(BinaryOp::Add, raised, addend as u32)
}

/// Whether `bytes` bytes, at `index * shape.scale + shape.constant`, lie within `size`, a multiple of `granule`.
///
/// The test compares the index with a count of elements, so the work on `size` is the same for all work-items.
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
    let count = if granule.is_multiple_of(scale) {
        let elements = builder.op_with(BinaryOp::LShr, size, scale.ilog2());
        add_saturating(builder, elements, slack.div_euclid(step))
    } else {
        let room = add_saturating(builder, size, slack);
        builder.op_with(BinaryOp::UDiv, room, scale)
    };
    let count = builder.resize(count, Type::I64, false);
    builder.compare(Comparison::ULt, index, count)
}

/// The parts of the pointer with this address.
fn decode(builder: &mut Builder, address: Value, ty: Type) -> Values {
    let (pointer, unused) =
        (builder.emit(Op::Convert(Conversion::IntegerToPointer), &[address], &[ty])[0], builder.word(0));
    smallvec![pointer, address, unused, unused]
}

impl Lowering for Guards<'_> {
    /// See [`Tracked::parts`].
    fn split(&self, ty: Type) -> Option<Types> {
        ty.is_pointer().then(|| smallvec![ty, Type::I64, Type::I32, Type::I32])
    }

    fn parts(&mut self, rewriter: &mut Rewriter, value: Value, receiver: Option<Value>) -> Values {
        match receiver {
            Some(receiver) if rewriter.builder.ty(value).is_pointer() => {
                let tracked = self.tracked(rewriter, value);
                let wanted = self.pointers.get(rewriter.builder.function, receiver);
                self.generalized(&mut rewriter.builder, &tracked, wanted).parts()
            }
            _ => smallvec![rewriter.get(value)],
        }
    }

    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let Instruction { op, operands, results, .. } = instruction;
        let pointer_type = results.first().map(|&result| rewriter.builder.ty(result)).filter(|ty| ty.is_pointer());
        Ok(match (op, pointer_type) {
            (&Op::Store(access), _) => self.store(rewriter, operands, access),
            (&(Op::Copy { bytes, .. } | Op::Zero { bytes, .. }), _) => self.guard(rewriter, instruction, bytes),
            (Op::Atomic(..), _) if operands.len() > 1 => {
                self.guard(rewriter, instruction, rewriter.builder.ty(operands[1]).bits() / 8)
            }
            (Op::Convert(Conversion::PointerToInteger), _) => {
                let pointer = self.tracked(rewriter, operands[0]);
                Lowered::value(self.cast_to_integer(&mut rewriter.builder, &pointer))
            }
            (Op::Convert(Conversion::IntegerToPointer), Some(ty)) => {
                let address = rewriter.get(operands[0]);
                Lowered::Into(vec![decode(&mut rewriter.builder, address, ty)])
            }
            (&Op::Load(access), Some(ty)) => {
                let (source, builder) = (rewriter.get(operands[0]), &mut rewriter.builder);
                let addresses = builder.load(source, Type::I64, results.len(), access);
                Lowered::Into(addresses.iter().map(|&address| decode(builder, address, ty)).collect())
            }
            (Op::Select, Some(_)) => {
                let [a, b] = [1, 2].map(|arm| self.parts(rewriter, operands[arm], Some(results[0])));
                let condition = rewriter.get(operands[0]);
                let chosen = a.iter().zip(&b).map(|(&a, &b)| rewriter.builder.select(condition, a, b));
                Lowered::Into(vec![chosen.collect()])
            }
            (Op::Offset { .. } | Op::Convert(_), Some(_)) => self.derive_pointer(rewriter, instruction),
            _ => Lowered::Kept,
        })
    }
}

/// Following pointers.
impl Guards<'_> {
    fn tracked(&self, rewriter: &mut Rewriter, value: Value) -> Tracked {
        let (parts, builder) = (rewriter.parts(value), &mut rewriter.builder);
        let target = self.pointers.get(builder.function, value);
        match parts[..] {
            [pointer, index, size, tag] => Tracked { pointer, target, index, size, tag },
            // The address of a global, or null.
            _ => {
                let (index, zero) = (builder.int(Type::I64, 0), builder.word(0));
                Tracked { pointer: parts[0], target, index, size: zero, tag: zero }
            }
        }
    }

    /// The same pointer in the terms of `target`, which describes it together with others that it is merged with.
    fn generalized(&mut self, builder: &mut Builder, pointer: &Tracked, target: Pointer) -> Tracked {
        let (from, to) = (pointer.target.shape, target.shape);
        let index = if target.is_decoded {
            let address = self.address(builder, pointer);
            scaled(builder, address, 1, -i64::from(to.constant))
        } else {
            let factor = from.scale.checked_div(to.scale).unwrap_or(0);
            let difference = i64::from(from.constant) - i64::from(to.constant);
            scaled(builder, pointer.index, factor, difference.checked_div(to.scale.into()).unwrap_or(0))
        };
        let (size, tag) = if target.only_root().is_some() || target.is_decoded {
            (builder.word(0), builder.word(NULL_TAG))
        } else {
            let tag = pointer.target.only_root().map_or(pointer.tag, |root| builder.word(tag_of(root)));
            (self.size(builder, pointer), tag)
        };
        Tracked { pointer: pointer.pointer, target, index, size, tag }
    }

    /// Keeps an offset or a change of address space, and computes the companion values of its result.
    fn derive_pointer(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Lowered {
        let Instruction { operands, results, .. } = instruction;
        let base = self.tracked(rewriter, operands[0]);
        let mut index = base.index;
        if let Some(step) = self.pointers.steps.get(&results[0]).filter(|step| step.shape.scale != 0) {
            let (added, builder) = (rewriter.get(step.index), &mut rewriter.builder);
            let added = builder.resize(added, Type::I64, true);
            let (base_scale, scale) = (base.target.shape.scale, base.target.shape.plus(step.shape).scale);
            let before = scaled(builder, index, base_scale / scale, 0);
            index = scaled(builder, added, step.shape.scale / scale, 0);
            if base_scale != 0 {
                index = builder.binary(BinaryOp::Add, before, index);
            }
        }
        let operands = operands.iter().map(|&operand| rewriter.get(operand)).collect();
        rewriter.builder.push(Instruction { operands, ..instruction.clone() });
        Lowered::Into(vec![Tracked { pointer: results[0], index, ..base }.parts()])
    }

    fn size(&mut self, builder: &mut Builder, pointer: &Tracked) -> Value {
        pointer.target.only_root().map_or(pointer.size, |root| self.size_of_root(builder, root))
    }

    fn size_of_root(&mut self, builder: &mut Builder, root: GlobalId) -> Value {
        match self.table.size(root) {
            Size::Fixed(bytes) => builder.word(bytes),
            Size::Unchecked => builder.word(MAX_OBJECT_BYTES),
            Size::Binding => {
                let address = builder.global_address(root, self.globals[root.index()].space);
                builder.value(Op::BufferSize, &[address], Type::I32)
            }
            Size::Part { argument, .. } => {
                let name = format!("{}_size", self.globals[root.index()].name);
                self.objects.uniform(self.globals, builder, &name, UniformValue::BufferSize { argument })
            }
        }
    }
}

/// Turning pointers into addresses.
impl Guards<'_> {
    /// The address of a root's first byte, with this owner.
    fn root_address(&self, builder: &mut Builder, root: GlobalId, owner: u32) -> Value {
        let pointer = builder.global_address(root, self.globals[root.index()].space);
        let address = builder.convert(Conversion::PointerToInteger, pointer, Type::I64);
        scaled(builder, address, 1, i64::from(owner) << OWNER_SHIFT)
    }

    /// The address that a pointer is stored as.
    fn address(&self, builder: &mut Builder, pointer: &Tracked) -> Value {
        let position = pointer.position(builder);
        if pointer.target.is_decoded {
            return position;
        }
        let mut start = builder.int(Type::I64, 0);
        for &root in &pointer.target.roots {
            let is_this_root = match pointer.target.only_root() {
                Some(_) => builder.bool(true),
                None => {
                    let tag = builder.word(tag_of(root));
                    builder.compare(Comparison::Eq, pointer.tag, tag)
                }
            };
            let root_address = self.root_address(builder, root, self.table.owner(root));
            start = builder.select(is_this_root, root_address, start);
        }
        builder.binary(BinaryOp::Add, start, position)
    }

    /// See [`RootTable::shared_owner`] for how this differs from the stored address.
    fn cast_to_integer(&self, builder: &mut Builder, pointer: &Tracked) -> Value {
        let mut address = self.address(builder, pointer);
        for &root in &pointer.target.roots {
            let Some(shared_owner) = self.table.shared_owner(root) else { continue };
            let owner = builder.binary_constant(BinaryOp::LShr, address, OWNER_SHIFT);
            let root_owner = builder.int(Type::I64, self.table.owner(root).into());
            let is_this_root = builder.compare(Comparison::Eq, owner, root_owner);
            let changed_bits = u64::from(self.table.owner(root) ^ shared_owner) << OWNER_SHIFT;
            let shared = builder.binary_constant(BinaryOp::Xor, address, changed_bits);
            address = builder.select(is_this_root, shared, address);
        }
        address
    }
}

/// Guarding writes.
impl Guards<'_> {
    /// Whether `bytes` bytes, `start` bytes past the pointer, lie within its object.
    fn is_in_bounds(&mut self, builder: &mut Builder, pointer: &Tracked, start: u32, bytes: u32) -> Value {
        let Pointer { roots, shape, is_decoded, .. } = &pointer.target;
        let shape = shape.plus(Shape { scale: 0, constant: start as i32 });
        if roots.iter().all(|&root| self.table.size(root) == Size::Unchecked) {
            return builder.bool(true);
        }
        if !is_decoded {
            let size = (self.size(builder, pointer), self.table.granule(roots));
            return is_within(builder, (pointer.index, shape), bytes, size);
        }
        let mut is_inside = builder.bool(false);
        for &root in roots {
            for owner in [self.table.owner(root)].into_iter().chain(self.table.shared_owner(root)) {
                let root_address = self.root_address(builder, root, owner);
                let index = builder.binary(BinaryOp::Sub, pointer.index, root_address);
                let size = (self.size_of_root(builder, root), 1);
                let is_in_root = is_within(builder, (index, shape), bytes, size);
                is_inside = builder.binary(BinaryOp::Or, is_inside, is_in_root);
            }
        }
        is_inside
    }

    /// Guards a copy, a fill or an atomic.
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
        let skip = |builder: &mut Builder| match write.op {
            // It reports success, or the loop that retries it would never end.
            Op::Atomic(AtomicOp::CompareExchange, _) => smallvec![operands[1]],
            _ => types.iter().map(|&ty| builder.constant(ty, 0)).collect(),
        };
        Lowered::values(&builder.if_else(is_in_bounds, perform, skip))
    }

    /// Guards each lane of a store separately, so that the lanes in bounds still land. `merge_stores` joins them again
    /// where that is safe.
    fn store(&mut self, rewriter: &mut Rewriter, operands: &[Value], access: MemoryAccess) -> Lowered {
        let target = self.tracked(rewriter, operands[0]);
        let lanes: Values = operands[1..].iter().map(|&lane| self.stored_value(rewriter, lane)).collect();
        let builder = &mut rewriter.builder;
        let lane_bytes = builder.ty(lanes[0]).bits() / 8;
        let all_fit = self.is_in_bounds(builder, &target, 0, lane_bytes * lanes.len() as u32);
        if builder.function.as_constant(all_fit) == Some(1) {
            builder.store(target.pointer, &lanes, access);
            return Lowered::REMOVED;
        }
        // A store to part of a word takes atomics, so lanes that fill a word stay together.
        let piece_bytes = lane_bytes.max(access.align.min(4));
        let pieces = lanes.chunks((piece_bytes / lane_bytes) as usize);
        for (piece, start) in pieces.zip((0..).step_by(piece_bytes as usize)) {
            let fits = self.is_in_bounds(builder, &target, start, lane_bytes * piece.len() as u32);
            let address = builder.offset_bytes(target.pointer, start);
            builder.if_then(fits, |builder| builder.store(address, piece, access));
        }
        Lowered::REMOVED
    }

    fn stored_value(&self, rewriter: &mut Rewriter, value: Value) -> Value {
        if !rewriter.builder.ty(value).is_pointer() {
            return rewriter.get(value);
        }
        let pointer = self.tracked(rewriter, value);
        self.address(&mut rewriter.builder, &pointer)
    }
}
