//! The operations that touch no memory, on all active lanes. `ir::eval` defines them; the commonest have their own
//! loops here.

use super::lanes::{Lane, by_sub_group};
use super::machine::Machine;
use super::memory::{ADDRESS_MASK, MAX_OFFSET, Memory};
use super::program::{Register, Step};
use clscope_codegen::conventions::is_same_for_group;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::*;

#[inline(always)]
fn on_floats(function: impl Fn(f32, f32) -> f32) -> impl Fn(u64, u64) -> u64 {
    move |a, b| function(f32::from_bits(a as u32), f32::from_bits(b as u32)).to_bits().into()
}

/// The lane whose value a shuffle gives to `lane`, unless the index is out of range.
pub fn shuffle_source(group: &super::group::Group, scope: Scope, lane: Lane, index: u64) -> Option<Lane> {
    let (first, count) = match scope {
        Scope::WorkGroup => (0, group.size()),
        Scope::SubGroup => (group.sub_group_of(lane) * group.sub_group_size, group.size_of_sub_group(lane)),
    };
    (index < count.into()).then(|| (first + index as u32) as Lane)
}

/// Moves a pointer by an index of this type.
#[inline(always)]
fn offset(stride: u32, ty: Type) -> impl Fn(u64, u64) -> u64 {
    let (unused_bits, max_index) = (64 - ty.bits(), MAX_OFFSET / i64::from(stride.max(1)));
    move |pointer, index| {
        let bytes = ((index << unused_bits) as i64 >> unused_bits).max(-max_index).min(max_index) * i64::from(stride);
        pointer & !ADDRESS_MASK | pointer.wrapping_add_signed(bytes) & ADDRESS_MASK
    }
}

/// One lane's result of an operation that depends only on its operands. The types are the last operand's and the result's.
#[inline(never)]
pub fn evaluate(op: &Op, [ty, result_type]: [Type; 2], operands: &[u64], memory: &Memory) -> u64 {
    let (first, last) = (operands[0], operands[operands.len() - 1]);
    match *op {
        Op::Convert(Conversion::PointerToInteger) => first & memory.address_mask,
        Op::Convert(Conversion::IntegerToPointer) => memory.pointer_at(first),
        Op::Convert(Conversion::AddressSpace) => first,
        Op::Offset { stride } => offset(stride, ty)(first, last),
        Op::PointerDifference => memory.distance(first, last) as u64 & result_type.mask(),
        Op::PointsInto(space) => (memory.object(first).space == space).into(),
        Op::BufferSize => memory.object(first).size & Type::I32.mask(),
        Op::ImageProperty(property) => memory.object(first).image.map_or(0, |it| it.property(property).into()),
        Op::Compare(comparison) if ty.is_pointer() => {
            eval::compare(comparison, ty, first & ADDRESS_MASK, last & ADDRESS_MASK).into()
        }
        _ => eval::operation(op, ty, operands, result_type).expect("the operation is arithmetic"),
    }
}

impl Machine {
    pub(super) fn operate(&mut self, op: &Op, step: &Step) {
        let (ty, result_type, operands) = (step.operand_type, step.result_type, &step.operands[..]);
        let Self { registers, memory, group, .. } = &*self;
        match *op {
            Op::Unary(op) => self.apply(step, |x, _| eval::unary(op, ty, x)),
            Op::Binary(op) => self.binary(op, step),
            Op::Compare(comparison) => self.compare(comparison, step),
            Op::Select => {
                let [conditions, a, b] = [0, 1, 2].map(|position| registers.row(operands[position]));
                self.generate(step, |lane| {
                    let [condition, a, b] = [conditions, a, b].map(|row| row[usize::from(lane)].get());
                    if condition != 0 { a } else { b }
                });
            }
            Op::BufferSize | Op::ImageProperty(_)
                if let Some(&lane) = self.active.first()
                    && registers.is_uniform(operands[0], &self.active) =>
            {
                let answer = evaluate(op, [ty, result_type], &[registers.get(operands[0], lane)], memory);
                registers.set_all(&self.active, step.results[0], answer);
            }
            Op::Convert(Conversion::PointerToInteger | Conversion::IntegerToPointer)
            | Op::PointerDifference
            | Op::PointsInto(_)
            | Op::BufferSize
            | Op::ImageProperty(_) => self.apply(step, |a, b| evaluate(op, [ty, result_type], &[a, b], memory)),
            Op::Convert(Conversion::ZeroExtend | Conversion::Truncate | Conversion::SignExtend) => {
                let is_signed = *op == Op::Convert(Conversion::SignExtend);
                let (unused_bits, mask) = (if is_signed { 64 - ty.bits() } else { 0 }, result_type.mask());
                self.apply(step, |x, _| ((x << unused_bits) as i64 >> unused_bits) as u64 & mask);
            }
            Op::Convert(conversion) => self.apply(step, |x, _| eval::convert(conversion, ty, result_type, x)),
            Op::MultiplyAdd => {
                self.combine(BinaryOp::FMul, ty, step.results[0], [operands[0], operands[1]]);
                self.combine(BinaryOp::FAdd, ty, step.results[0], [step.results[0], operands[2]]);
            }
            Op::Native(NativeOp::InverseSqrt) if ty == Type::F32 => {
                self.apply(step, on_floats(|x, _| (1.0 / f64::from(x).sqrt()) as f32));
            }
            Op::Native(op) => self.apply(step, |x, y| eval::native(op, ty, x, y)),
            Op::Offset { stride } => self.apply(step, offset(stride, ty)),
            Op::WorkItem(query, axis) => {
                let (first, mask) = (group.answer(query, axis.into(), 0), result_type.mask());
                match query {
                    WorkItemQuery::GlobalId | WorkItemQuery::LocalId => {
                        self.generate(step, |lane| (first + group.local_id(lane, axis.into())) & mask);
                    }
                    _ if is_same_for_group(query) => registers.set_all(&self.active, step.results[0], first & mask),
                    _ => self.generate(step, |lane| group.answer(query, axis.into(), lane) & mask),
                }
            }
            Op::Collective(scope, collective) => self.collective(scope, collective, step),
            Op::Printf(ref printf) => self.printf(printf, step),
            Op::Remark { remark: Remark::Meeting, .. } => self.announce(operands[0]),
            Op::Opaque(_) if step.results.is_empty() => {}
            Op::Opaque(_) => self.read_clock(step),
            // In lockstep all that came before has already happened.
            Op::Barrier { .. } | Op::Fence(..) => {}
            Op::Remark { remark: Remark::CopyStart { .. }, .. } => self.start_copy(step),
            Op::Remark { .. } if step.results.is_empty() => {}
            Op::Remark { .. } if operands.is_empty() => self.generate(step, |_| 0),
            Op::Remark { .. } => self.apply(step, |_, last| last),
            _ => self.access(op, step),
        }
    }

    /// Computes the result from the first operand and the last.
    #[inline(always)]
    fn apply(&self, step: &Step, function: impl Fn(u64, u64) -> u64) {
        let operands = [step.operands[0], step.operands[step.operands.len() - 1]];
        self.registers.combine(&self.active, step.results[0], operands, function);
    }

    #[inline(always)]
    fn generate(&self, step: &Step, value: impl Fn(Lane) -> u64) {
        self.registers.generate(&self.active, step.results[0], value);
    }

    /// CUDA's `clock`, which counts the instructions that the group has executed.
    fn read_clock(&mut self, step: &Step) {
        let instructions = self.steps_taken() / u64::from(self.group.size()).max(self.min_step_charge as u64);
        self.generate(step, |_| instructions);
        let (message, span) = ("`clock` counts the simulator's instructions here, and not a GPU's cycles", self.span());
        let warnings = &mut self.bounds_warnings.warnings;
        warnings.extend(warnings.iter().all(|it| it.message != message).then(|| Diagnostic::warning(span, message)));
    }

    /// Gives an asynchronous copy its event: the one that it was passed, or else a new one.
    fn start_copy(&mut self, step: &Step) {
        self.last_event = self.last_event.checked_add(1).unwrap_or(1);
        self.apply(step, |_, event| if event == 0 { self.last_event.into() } else { event });
        self.check(|checker, machine| checker.started_copy(step, machine));
    }

    fn binary(&self, op: BinaryOp, step: &Step) {
        self.combine(op, step.operand_type, step.results[0], [step.operands[0], step.operands[1]]);
    }

    fn combine(&self, op: BinaryOp, ty: Type, to: Register, from: [Register; 2]) {
        let (registers, lanes, mask, last_bit) =
            (&self.registers, &self.active[..], ty.mask(), u64::from(ty.bits() - 1));
        match (op, ty) {
            (BinaryOp::Add, _) => registers.combine(lanes, to, from, |a, b| a.wrapping_add(b) & mask),
            (BinaryOp::Sub, _) => registers.combine(lanes, to, from, |a, b| a.wrapping_sub(b) & mask),
            (BinaryOp::Mul, _) => registers.combine(lanes, to, from, |a, b| a.wrapping_mul(b) & mask),
            (BinaryOp::And, _) => registers.combine(lanes, to, from, |a, b| a & b),
            (BinaryOp::Or, _) => registers.combine(lanes, to, from, |a, b| a | b),
            (BinaryOp::Xor, _) => registers.combine(lanes, to, from, |a, b| a ^ b),
            (BinaryOp::Shl, _) => registers.combine(lanes, to, from, |a, b| a << (b & last_bit) & mask),
            (BinaryOp::LShr, _) => registers.combine(lanes, to, from, |a, b| a >> (b & last_bit)),
            (BinaryOp::FAdd, Type::F32) => registers.combine(lanes, to, from, on_floats(|a, b| a + b)),
            (BinaryOp::FSub, Type::F32) => registers.combine(lanes, to, from, on_floats(|a, b| a - b)),
            (BinaryOp::FMul, Type::F32) => registers.combine(lanes, to, from, on_floats(|a, b| a * b)),
            (BinaryOp::SMin, Type::I32) => {
                registers.combine(lanes, to, from, |a, b| (a as i32).min(b as i32) as u32 as u64)
            }
            (BinaryOp::SMax, Type::I32) => {
                registers.combine(lanes, to, from, |a, b| (a as i32).max(b as i32) as u32 as u64)
            }
            (BinaryOp::UDiv, Type::I32) => {
                registers.combine(lanes, to, from, |a, b| (a as u32 / (b as u32).max(1)).into())
            }
            _ => registers.combine(lanes, to, from, |a, b| eval::binary(op, ty, a, b)),
        }
    }

    fn compare(&self, comparison: Comparison, step: &Step) {
        let ty = step.operand_type;
        // Two arguments may be different objects at one address.
        let (mask, sign) = (if ty.is_pointer() { ADDRESS_MASK } else { u64::MAX }, 1 << (ty.bits() - 1));
        match comparison {
            Comparison::Eq => self.apply(step, |a, b| (a & mask == b & mask).into()),
            Comparison::SLt => self.apply(step, |a, b| (a ^ sign < b ^ sign).into()),
            Comparison::SLe => self.apply(step, |a, b| (a ^ sign <= b ^ sign).into()),
            Comparison::ULt => self.apply(step, |a, b| (a & mask < b & mask).into()),
            _ => self.apply(step, |a, b| eval::compare(comparison, ty, a & mask, b & mask).into()),
        }
    }

    fn collective(&self, scope: Scope, collective: Collective, step: &Step) {
        let (registers, ty, from, to) = (&self.registers, step.result_type, step.operands[0], step.results[0]);
        let size = self.group.size_of(scope);
        for lanes in by_sub_group(&self.active, size, |&lane| lane) {
            match collective {
                Collective::Shuffle => registers.generate(lanes, to, |lane| {
                    let source = shuffle_source(&self.group, scope, lane, registers.get(step.operands[1], lane));
                    registers.get(from, source.unwrap_or(lane))
                }),
                Collective::Ballot => {
                    let vote = |&lane: &Lane| u128::from(registers.get(from, lane)) << (u32::from(lane) % size % 128);
                    let votes = lanes.iter().map(vote).fold(0, |votes, vote| votes | vote);
                    for (word, &to) in step.results.iter().enumerate() {
                        registers.generate(lanes, to, |_| ((votes >> (32 * word)) as u32).into());
                    }
                }
                Collective::Reduce(op) | Collective::InclusiveScan(op) | Collective::ExclusiveScan(op) => {
                    let mut total = None;
                    registers.generate(lanes, to, |lane| {
                        let (before, term) = (total.unwrap_or(eval::identity(op, ty)), registers.get(from, lane));
                        let after = *total.insert(total.map_or(term, |total| eval::binary(op, ty, total, term)));
                        if collective == Collective::ExclusiveScan(op) { before } else { after }
                    });
                    if collective == Collective::Reduce(op) {
                        registers.generate(lanes, to, |_| total.unwrap_or_default());
                    }
                }
            }
        }
    }
}
