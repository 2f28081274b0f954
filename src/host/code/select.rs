//! Chooses the steps for an instruction that is no region and no call.
//!
//! A step may reach past its operands to theirs: an addition takes in a product, an access its address, and a jump its
//! comparison. The instruction that it reached past is then left out, unless something else needs its result.

use super::preserve::MARK;
use super::{Action, GROW_STACK, IntegerConversion, Step};
use crate::libc::math;
use clscope::compiler::ir::*;

/// A step, with the values whose registers go in its fields `a`, `b`, `c` and `x`.
#[derive(Clone, Copy)]
pub struct Choice {
    pub step: Step,
    pub values: [Option<Value>; 4],
}

impl Choice {
    pub fn inputs(&self) -> impl Iterator<Item = Value> {
        self.values.into_iter().skip(self.step.writes_a().into()).flatten()
    }
}

pub struct Selector<'a> {
    function: &'a Function,
    /// By value.
    producers: Vec<Option<&'a Instruction>>,
    /// By value, the first value that has the same bits.
    originals: Vec<Value>,
}

fn unused_bits(ty: Type) -> u8 {
    (64 - ty.bits()) as u8
}

/// Whether a result has its last operand's bits, given that registers are zero-extended.
fn is_copy(op: &Op) -> bool {
    use Conversion::*;
    matches!(
        op,
        Op::Convert(ZeroExtend | Bitcast | PointerToInteger | IntegerToPointer | AddressSpace) | Op::Remark { .. }
    )
}

impl<'a> Selector<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut producers = vec![None; function.value_count()];
        let mut originals: Vec<_> = (0..function.value_count() as u32).map(Value).collect();
        function.body.visit(&mut |instruction| {
            let [result] = instruction.results[..] else { return };
            producers[result.index()] = Some(instruction);
            if let Some(operand) = instruction.operands.last().filter(|_| is_copy(&instruction.op)) {
                originals[result.index()] = originals[operand.index()];
            }
        });
        Self { function, producers, originals }
    }

    /// The value whose register holds this one.
    pub fn original(&self, value: Value) -> Value {
        self.originals[value.index()]
    }

    fn producer(&self, value: Value) -> Option<(&'a Op, &'a [Value])> {
        self.producers[value.index()].map(|instruction| (&instruction.op, &instruction.operands[..]))
    }

    /// `None` if it is not for the selector: a region, a call, a primitive or a rare operation.
    pub fn choose(&self, instruction: &Instruction) -> Option<Vec<Choice>> {
        let Instruction { op, operands, results, .. } = instruction;
        let sized = |action, bytes| Step { x: bytes, ..Step::new(action) };
        Some(match *op {
            _ if is_copy(op) => Vec::new(),
            Op::Declare | Op::Fence(..) => Vec::new(),
            Op::Opaque(ref name) if &**name == MARK => Vec::new(),
            Op::Opaque(ref name) if &**name == GROW_STACK => {
                vec![with_values(Step::new(Action::GrowStack), Some(results[0]), operands)]
            }
            Op::Load(_) => {
                self.accesses([Action::Load1, Action::Load2, Action::Load4, Action::Load8], operands[0], results)
            }
            Op::Store(_) => self.accesses(
                [Action::Store1, Action::Store2, Action::Store4, Action::Store8],
                operands[0],
                &operands[1..],
            ),
            Op::Offset { .. } => vec![self.offset(instruction)],
            Op::Copy { bytes, .. } => vec![with_values(sized(Action::Copy, bytes), None, operands)],
            Op::Zero { bytes, .. } => vec![with_values(sized(Action::Zero, bytes), None, operands)],
            _ => vec![self.computation(op, operands, *results.first()?)?],
        })
    }

    fn accesses(&self, by_size: [Action; 4], pointer: Value, lanes: &[Value]) -> Vec<Choice> {
        let bytes = self.function.ty(lanes[0]).bytes(8);
        let Choice { step, values: [_, base, index, _] } = self.address(pointer);
        let lane = |(position, &value): (u32, &Value)| Choice {
            step: Step { action: by_size[bytes.ilog2() as usize], y: step.y.wrapping_add(position * bytes), ..step },
            values: [Some(value), base, index, None],
        };
        (0..).zip(lanes).map(lane).collect()
    }

    fn offset(&self, instruction: &Instruction) -> Choice {
        let mut choice = self.address(instruction.results[0]);
        choice.values[0] = Some(instruction.results[0]);
        choice
    }

    /// Splits a pointer into a base, at most one scaled index, and a constant.
    fn address(&self, pointer: Value) -> Choice {
        /// Leaves room in an `i32` for the offsets of a vector's lanes.
        const MAX_CONSTANT: u64 = 1 << 30;
        /// Without a limit, a long chain of offsets would take quadratic time.
        const MAX_OFFSETS: usize = 8;
        let (mut base, mut index, mut constant) = (self.original(pointer), None, 0i64);
        let mut step = Step::new(Action::Address);
        for _ in 0..MAX_OFFSETS {
            let Some((&Op::Offset { stride }, &[inner, count])) = self.producer(base) else { break };
            let bytes =
                |bits| self.function.ty(count).sign_extend(bits).checked_mul(stride.into())?.checked_add(constant);
            match self.function.as_constant(count).and_then(bytes).filter(|sum| sum.unsigned_abs() < MAX_CONSTANT) {
                Some(sum) => constant = sum,
                None if index.is_none() => {
                    let narrow = match self.producer(count) {
                        Some((Op::Convert(Conversion::SignExtend), &[narrow])) => narrow,
                        _ => count,
                    };
                    (index, step.x, step.unused_bits) = (Some(narrow), stride, unused_bits(self.function.ty(narrow)));
                }
                None => break,
            }
            base = self.original(inner);
        }
        Choice { step: Step { y: constant as u32, ..step }, values: [None, Some(base), index, None] }
    }

    fn computation(&self, op: &Op, operands: &[Value], result: Value) -> Option<Choice> {
        let (ty, result_type) = (self.function.ty(*operands.last()?), self.function.ty(result));
        let typed = |action| Step { unused_bits: unused_bits(ty), ..Step::new(action) };
        let sign = 1 << (ty.bits() - 1);
        let step = match *op {
            Op::Select => Step::new(Action::Select),
            Op::PointerDifference => Step::new(Action::Subtract),
            Op::Unary(UnaryOp::Not) => Step::with_bits(Action::XorBits, ty.mask()),
            Op::Unary(UnaryOp::FNeg) => Step::with_bits(Action::XorBits, sign),
            Op::Unary(UnaryOp::FAbs) => Step::with_bits(Action::AndBits, !sign),
            Op::Unary(UnaryOp::Sqrt) => math_step("sqrt", ty)?,
            Op::Unary(UnaryOp::Floor) => math_step("floor", ty)?,
            Op::Binary(BinaryOp::FMin) => math_step("fmin", ty)?,
            Op::Binary(BinaryOp::FMax) => math_step("fmax", ty)?,
            Op::Opaque(ref name) => {
                let name = name.strip_prefix("__clscope_")?;
                math_step(if ty == Type::F32 { name.strip_suffix('f')? } else { name }, ty)?
            }
            Op::Binary(op) => match self.product_and_addend(op, operands) {
                Some(parts) => {
                    let action = match ty.is_float() {
                        true => by_width(ty, Action::MultiplyAddFloat, Action::MultiplyAddDouble)?,
                        false => Action::MultiplyAdd,
                    };
                    return Some(with_values(typed(action), Some(result), &parts));
                }
                None => typed(binary(op, ty)?),
            },
            Op::Compare(comparison) => typed(compare(comparison, ty)?),
            Op::Convert(Conversion::Truncate) => Step::with_bits(Action::AndBits, result_type.mask()),
            Op::Convert(conversion) => {
                let x = match (conversion, result_type) {
                    (Conversion::FloatToUnsigned, Type::I64) => IntegerConversion::Unsigned64,
                    (Conversion::FloatToUnsigned, Type::I32) | (_, Type::I64) => IntegerConversion::Signed64,
                    _ => IntegerConversion::Signed32,
                };
                Step { x: x as u32, y: unused_bits(result_type).into(), ..typed(convert(conversion, ty, result_type)?) }
            }
            _ => return None,
        };
        Some(with_values(step, Some(result), operands))
    }

    fn product_and_addend(&self, op: BinaryOp, operands: &[Value]) -> Option<[Value; 3]> {
        let multiply = match op {
            BinaryOp::Add => Op::Binary(BinaryOp::Mul),
            BinaryOp::FAdd => Op::Binary(BinaryOp::FMul),
            _ => return None,
        };
        [0, 1].into_iter().find_map(|side| match self.producer(operands[side])? {
            (op, &[a, b]) if *op == multiply => Some([a, b, operands[1 - side]]),
            _ => None,
        })
    }

    /// A jump that is taken if `condition` is true.
    pub fn jump_if(&self, condition: Value) -> Choice {
        let (action, operands) = match self.producer(condition) {
            Some((Op::Unary(UnaryOp::Not), operands)) => (Action::JumpIfEqual, operands),
            Some((&Op::Compare(comparison), operands)) if !comparison.is_float() => {
                let action = match comparison {
                    Comparison::Eq => Action::JumpIfEqual,
                    Comparison::Ne => Action::JumpIfNotEqual,
                    Comparison::SLt => Action::JumpIfSignedLess,
                    Comparison::SLe => Action::JumpIfSignedLessOrEqual,
                    Comparison::ULt => Action::JumpIfLess,
                    _ => Action::JumpIfLessOrEqual,
                };
                (action, operands)
            }
            _ => (Action::JumpIfNotEqual, &[condition][..]),
        };
        let step = Step { unused_bits: unused_bits(self.function.ty(operands[0])), ..Step::new(action) };
        with_values(step, None, operands)
    }
}

pub fn with_values(step: Step, result: Option<Value>, operands: &[Value]) -> Choice {
    let operand = |index: usize| operands.get(index).copied();
    Choice { step, values: [result, operand(0), operand(1), operand(2)] }
}

/// `None` for a half, which is rare on the host.
fn by_width(ty: Type, float: Action, double: Action) -> Option<Action> {
    match ty {
        Type::F32 => Some(float),
        Type::F64 => Some(double),
        _ => None,
    }
}

fn math_step(name: &str, ty: Type) -> Option<Step> {
    Some(Step { y: math::find(name)? as u32, ..Step::new(by_width(ty, Action::MathFloat, Action::MathDouble)?) })
}

fn binary(op: BinaryOp, ty: Type) -> Option<Action> {
    use Action::*;
    Some(match op {
        BinaryOp::Add => Add,
        BinaryOp::Sub => Subtract,
        BinaryOp::Mul => Multiply,
        BinaryOp::SDiv => SignedDivide,
        BinaryOp::SRem => SignedRemainder,
        BinaryOp::UDiv => UnsignedDivide,
        BinaryOp::URem => UnsignedRemainder,
        BinaryOp::And => And,
        BinaryOp::Or => Or,
        BinaryOp::Xor => Xor,
        BinaryOp::Shl => ShiftLeft,
        BinaryOp::LShr => ShiftRight,
        BinaryOp::AShr => SignedShiftRight,
        BinaryOp::FAdd => by_width(ty, AddFloat, AddDouble)?,
        BinaryOp::FSub => by_width(ty, SubtractFloat, SubtractDouble)?,
        BinaryOp::FMul => by_width(ty, MultiplyFloat, MultiplyDouble)?,
        BinaryOp::FDiv => by_width(ty, DivideFloat, DivideDouble)?,
        _ => return None,
    })
}

fn compare(comparison: Comparison, ty: Type) -> Option<Action> {
    use Action::*;
    Some(match comparison {
        Comparison::Eq => Equal,
        Comparison::Ne => NotEqual,
        Comparison::SLt => SignedLess,
        Comparison::SLe => SignedLessOrEqual,
        Comparison::ULt => Less,
        Comparison::ULe => LessOrEqual,
        Comparison::FEq => by_width(ty, EqualFloat, EqualDouble)?,
        Comparison::FNe => by_width(ty, NotEqualFloat, NotEqualDouble)?,
        Comparison::FLt => by_width(ty, LessFloat, LessDouble)?,
        Comparison::FLe => by_width(ty, LessOrEqualFloat, LessOrEqualDouble)?,
    })
}

fn convert(conversion: Conversion, from: Type, to: Type) -> Option<Action> {
    use Action::*;
    match (conversion, from, to) {
        (Conversion::SignExtend, ..) => Some(SignExtend),
        (Conversion::SignedToFloat, ..) => by_width(to, SignedToFloat, SignedToDouble),
        (Conversion::UnsignedToFloat, ..) => by_width(to, UnsignedToFloat, UnsignedToDouble),
        (Conversion::FloatToSigned | Conversion::FloatToUnsigned, ..) => {
            by_width(from, FloatToInteger, DoubleToInteger)
        }
        (_, Type::F32, Type::F64) => Some(FloatToDouble),
        (_, Type::F64, Type::F32) => Some(DoubleToFloat),
        _ => None,
    }
}
