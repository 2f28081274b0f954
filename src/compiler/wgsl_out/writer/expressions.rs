//! Writes values and the operations that give them.
//!
//! Tint evaluates constant expressions, and refuses some even in dead code. Operations whose operands are all constant
//! have been folded. That leaves the cases where one constant operand is enough for a refusal: a divisor, a shift's
//! count and an index.

use super::function::{FunctionWriter, WriteResult};
use super::signs::is_signed;
use super::syntax::{Expression, F32, I32, Kind, U32};
use crate::builtins::{Element, SHADER_FMA, SHADER_SAMPLE, Signature};
use crate::ir::*;

/// Tint refuses a constant lane that no sub-group can have.
const MAX_SUB_GROUP_SIZE: u64 = 128;

/// Masks for a `float`'s bits. A compiler that takes every number to be finite, as Metal's does by default, recognises
/// a test of these bits for infinity or NaN and answers it with false. So the masks are made opaque.
const MAGNITUDE_BITS: u32 = 0x7fff_ffff;
const EXPONENT_BITS: u32 = 0x7f80_0000;

impl FunctionWriter<'_, '_> {
    /// An expression for a value's bits, as the type `kind`.
    pub fn value(&mut self, value: Value, kind: Kind) -> WriteResult<Expression> {
        if let Some(bits) = self.function.as_constant(value) {
            return Ok(self.literal(bits, kind));
        }
        let expression = match self.plan.inlined(value) {
            Some(instruction) => self.operation(instruction)?,
            None => self.names[value.index()].clone().ok_or_else(|| self.unsupported())?,
        };
        Ok(expression.reinterpreted(kind))
    }

    pub fn values(&mut self, values: &[Value], kinds: &[Kind]) -> WriteResult<Vec<Expression>> {
        values.iter().zip(kinds).map(|(&value, &kind)| self.value(value, kind)).collect()
    }

    pub fn all_as(&mut self, values: &[Value], kind: Kind) -> WriteResult<Vec<Expression>> {
        values.iter().map(|&value| self.value(value, kind)).collect()
    }

    /// A constant. A float that WGSL cannot write is made from its bits.
    pub fn literal(&mut self, bits: u64, kind: Kind) -> Expression {
        Expression::literal(bits as u32, kind)
            .unwrap_or_else(|| self.opaque(Expression::primary(format!("{bits:#x}u"), U32)).reinterpreted(kind))
    }

    /// The same bits, in a form that no later compiler can see through.
    pub fn opaque(&mut self, expression: Expression) -> Expression {
        expression.reinterpreted(U32).binary("|", self.interface.zero())
    }

    /// An expression that is true if the value equals `wanted`.
    pub fn condition(&mut self, value: Value, wanted: bool) -> WriteResult<Expression> {
        match self.plan.inlined(value) {
            Some(Instruction { op: Op::Compare(comparison), operands, .. }) => {
                self.compare(*comparison, [operands[0], operands[1]], wanted)
            }
            Some(Instruction { op: Op::Unary(UnaryOp::Not), operands, .. }) => self.condition(operands[0], !wanted),
            _ => self.value(value, Kind::Bool).map(|test| if wanted { test } else { test.unary("!") }),
        }
    }

    /// The type in which to do an operation on these values.
    fn working_kind(&self, op: &Op, values: &[Value]) -> Kind {
        let computed = values.iter().find(|&&value| self.function.as_constant(value).is_none());
        is_signed(op).map_or(self.kind(*computed.unwrap_or(&values[0])), |signed| if signed { I32 } else { U32 })
    }

    fn call_with(&mut self, function: &str, arguments: &[Value], kind: Kind) -> WriteResult<Expression> {
        Ok(Expression::call(function, &self.all_as(arguments, kind)?, kind))
    }

    fn call_helper(&mut self, helper: &'static str, arguments: &[Value], kind: Kind) -> WriteResult<Expression> {
        self.interface.helpers.insert(helper.to_owned());
        self.call_with(helper, arguments, kind)
    }

    /// The results of an instruction, as a vector or a struct if there are several.
    pub fn operation(&mut self, instruction: &Instruction) -> WriteResult<Expression> {
        let Instruction { op, operands, results, .. } = instruction;
        match *op {
            Op::Unary(op) => self.unary(op, operands[0], self.kind(results[0])),
            Op::MultiplyAdd | Op::Native(NativeOp::Divide) => self.float_arithmetic(op, operands),
            Op::Binary(binary) => self.binary(binary, [operands[0], operands[1]], self.working_kind(op, results)),
            Op::Compare(comparison) => self.compare(comparison, [operands[0], operands[1]], true),
            Op::Select => {
                let kind = self.kind(results[0]);
                let arguments = self.values(&[operands[2], operands[1], operands[0]], &[kind, kind, Kind::Bool])?;
                Ok(Expression::call("select", &arguments, kind))
            }
            Op::Convert(conversion) => self.convert(conversion, operands[0], results[0]),
            Op::Native(native) => self.call_with(&lower_camel_case(native), operands, F32),
            Op::Load(_) | Op::Atomic(AtomicOp::Load, _) => self.load(operands[0], results.len()),
            Op::Atomic(atomic, _) => self.atomic(atomic, operands),
            Op::BufferSize => self.length(operands[0]),
            Op::UniformLoad => self.uniform_load(operands[0]),
            Op::WorkItem(query, dimension) => {
                self.interface.work_item(query, dimension, self.is_entry).ok_or_else(|| self.unsupported())
            }
            Op::Collective(Scope::SubGroup, collective) => self.collective(collective, instruction),
            Op::Call(callee) => {
                let callee = &self.prototypes[callee.index()];
                let kind = callee.results.first().copied().unwrap_or(U32);
                Ok(Expression::call(&callee.name, &self.values(operands, &callee.parameters)?, kind))
            }
            Op::Builtin(ref helper) if helper.name == SHADER_FMA => self.fused_multiply_add(operands),
            Op::Builtin(ref helper) => self.helper(helper, operands),
            _ => Err(self.unsupported()),
        }
    }

    fn unary(&mut self, op: UnaryOp, x: Value, kind: Kind) -> WriteResult<Expression> {
        let function = match op {
            UnaryOp::Not if kind == Kind::Bool => return self.condition(x, false),
            UnaryOp::Not => return Ok(self.value(x, kind)?.unary("~")),
            UnaryOp::FNeg => return Ok(self.value(x, kind)?.unary("-")),
            UnaryOp::PopCount => "countOneBits",
            UnaryOp::FAbs => "abs",
            UnaryOp::RoundEven => "round",
            _ => &lower_camel_case(op),
        };
        self.call_with(function, &[x], kind)
    }

    fn binary(&mut self, op: BinaryOp, [a, b]: [Value; 2], kind: Kind) -> WriteResult<Expression> {
        use BinaryOp::*;
        let constant = self.function.as_constant(b).map(|bits| bits as u32);
        let (operator, right) = match (op, constant) {
            (SDiv | UDiv, Some(0)) => return self.value(a, kind),
            (SRem | URem, Some(0)) => ("&", self.literal(0, kind)),
            (FMin | FMax, _) if !self.interface.relaxed_math() && !self.interface.arithmetic.skips_nan => {
                return self.call_helper(if op == FMin { "min_number" } else { "max_number" }, &[a, b], kind);
            }
            (SMin | UMin | FMin, _) => return self.call_with("min", &[a, b], kind),
            (SMax | UMax | FMax, _) => return self.call_with("max", &[a, b], kind),
            (SMulHigh, _) => return self.call_helper("smul_high", &[a, b], kind),
            (UMulHigh, _) if a == b => return self.call_helper("square_high", &[a], kind),
            (UMulHigh, _) if self.is_fixed(b) => return self.call_helper("umul_high_by", &[a, b], kind),
            (UMulHigh, _) if self.is_fixed(a) => return self.call_helper("umul_high_by", &[b, a], kind),
            (UMulHigh, _) => return self.call_helper("umul_high", &[a, b], kind),
            (Shl | LShr | AShr, _) => {
                let count =
                    constant.map_or_else(|| self.value(b, U32), |count| Ok(Expression::unsigned(count % 32)))?;
                (if op == Shl { "<<" } else { ">>" }, count)
            }
            (Add, Some(small_negative @ 0xffff_0000..)) => {
                ("-", self.literal(small_negative.wrapping_neg().into(), kind))
            }
            (Add, _) => ("+", self.value(b, kind)?),
            (Sub, _) => ("-", self.value(b, kind)?),
            (Mul, _) => ("*", self.value(b, kind)?),
            (SDiv | UDiv, _) => ("/", self.value(b, kind)?),
            (SRem | URem, _) => ("%", self.value(b, kind)?),
            (And, Some(mask @ (MAGNITUDE_BITS | EXPONENT_BITS))) if self.is_strict_float_bits(a) => {
                ("&", self.opaque(Expression::primary(format!("{mask:#x}u"), U32)).reinterpreted(kind))
            }
            (And, _) => ("&", self.value(b, kind)?),
            (Or, _) => ("|", self.value(b, kind)?),
            (FAdd | FSub | FMul | FDiv, _) => return self.float_arithmetic(&Op::Binary(op), &[a, b]),
            (Xor, _) => (if kind == Kind::Bool { "!=" } else { "^" }, self.value(b, kind)?),
        };
        Ok(self.value(a, kind)?.binary(operator, right))
    }

    /// An expression that is true if the comparison's result equals `wanted`.
    fn compare(&mut self, comparison: Comparison, mut sides: [Value; 2], wanted: bool) -> WriteResult<Expression> {
        use Comparison::*;
        let negated_if = |test: Expression, negate: bool| if negate { test.unary("!") } else { test };
        if matches!(comparison, FEq | FNe) && sides[0] == sides[1] {
            let is_nan = Expression::primary(self.call_helper("is_nan", &sides[..1], F32)?.text, Kind::Bool);
            return Ok(negated_if(is_nan, (comparison == FNe) != wanted));
        }
        // Drivers disagree on what `!=` says of a NaN, so floats are only ever tested for the positive.
        let (mut operator, negate) = match (comparison, wanted) {
            (Eq, true) | (Ne, false) => ("==", false),
            (Ne, true) | (Eq, false) => ("!=", false),
            (SLt | ULt, _) => (if wanted { "<" } else { ">=" }, false),
            (SLe | ULe, _) => (if wanted { "<=" } else { ">" }, false),
            (FEq, _) => ("==", !wanted),
            (FNe, _) => ("==", wanted),
            (FLt, _) => ("<", !wanted),
            (FLe, _) => ("<=", !wanted),
        };
        if self.function.as_constant(sides[0]).is_some() {
            sides.reverse();
            let mirrors = [("<", ">"), (">", "<"), ("<=", ">="), (">=", "<=")];
            operator = mirrors.iter().find(|mirror| mirror.0 == operator).map_or(operator, |mirror| mirror.1);
        }
        let kind = self.working_kind(&Op::Compare(comparison), &sides);
        Ok(negated_if(self.value(sides[0], kind)?.binary(operator, self.value(sides[1], kind)?), negate))
    }

    fn convert(&mut self, conversion: Conversion, x: Value, result: Value) -> WriteResult<Expression> {
        let (from, to) = (self.kind(x), self.kind(result));
        let (from, to) = match conversion {
            Conversion::Bitcast => return Ok(self.value(x, from)?.reinterpreted(to)),
            Conversion::SignExtend => return Ok(self.value(x, from)?.converted(I32).unary("-")),
            Conversion::ZeroExtend => (from, to),
            Conversion::SignedToFloat => (I32, to),
            Conversion::UnsignedToFloat if self.interface.relaxed_math() || self.lacks_top_bit(x) => (U32, to),
            Conversion::UnsignedToFloat => {
                return Ok(Expression::primary(self.call_helper("uint_to_float", &[x], U32)?.text, F32));
            }
            Conversion::FloatToSigned => (from, I32),
            Conversion::FloatToUnsigned => (from, U32),
            _ => return Err(self.unsupported()),
        };
        Ok(self.value(x, from)?.converted(to))
    }

    /// Whether `x` is the same throughout a dispatch, so that a driver computes what follows from it only once.
    fn is_fixed(&self, x: Value) -> bool {
        let Some(Instruction { op: Op::Load(_), operands, .. }) = self.plan.definition(x) else {
            return self.function.as_constant(x).is_some();
        };
        self.function.ty(operands[0]) == Type::Pointer(AddressSpace::Constant)
            && self.plan.address(operands[0]).is_some_and(|address| address.term.is_none())
    }

    /// Whether `x` holds the bits of a float, in a kernel that must respect infinities and NaNs.
    fn is_strict_float_bits(&self, x: Value) -> bool {
        !self.interface.relaxed_math()
            && self.plan.definition(x).is_some_and(|it| it.op == Op::Convert(Conversion::Bitcast))
    }

    /// Whether `x` is plainly below 2³¹, where every adapter converts it to a float correctly.
    fn lacks_top_bit(&self, x: Value) -> bool {
        let Some(Instruction { op, operands, .. }) = self.plan.definition(x) else { return false };
        let constant = operands.get(1).and_then(|&operand| self.function.as_constant(operand));
        match (op, constant) {
            (Op::Binary(BinaryOp::And | BinaryOp::UMin | BinaryOp::URem), Some(bound)) => bound < 1 << 31,
            (Op::Binary(BinaryOp::LShr), Some(count)) => count % 32 != 0,
            _ => matches!(op, Op::WorkItem(..) | Op::Convert(Conversion::ZeroExtend)),
        }
    }

    fn collective(&mut self, collective: Collective, instruction: &Instruction) -> WriteResult<Expression> {
        self.interface.uses_sub_groups = true;
        let (x, kind) = (instruction.operands[0], self.working_kind(&instruction.op, &instruction.results));
        let (prefix, op) = match collective {
            Collective::Ballot => return Ok(Expression::call("subgroupBallot", &[self.value(x, Kind::Bool)?], U32)),
            Collective::Shuffle => {
                let lane = match self.function.as_constant(instruction.operands[1]) {
                    Some(lane) => self.literal(lane % MAX_SUB_GROUP_SIZE, U32),
                    None => self.value(instruction.operands[1], U32)?,
                };
                return Ok(Expression::call("subgroupShuffle", &[self.value(x, kind)?, lane], kind));
            }
            Collective::Reduce(op) => ("subgroup", op),
            Collective::InclusiveScan(op) => ("subgroupInclusive", op),
            Collective::ExclusiveScan(op) => ("subgroupExclusive", op),
        };
        self.call_with(&format!("{prefix}{}", suffix(op)), &[x], kind)
    }

    /// Calls a function of `helpers.wgsl`, or samples a texture.
    fn helper(&mut self, helper: &Signature, mut operands: &[Value]) -> WriteResult<Expression> {
        let kind = |element| if element == Element::Float { F32 } else { U32 };
        let mut arguments = Vec::new();
        for parameter in &helper.parameters {
            let lanes = operands.split_off(..usize::from(parameter.lanes)).unwrap_or_default();
            arguments.push(Expression::vector(self.all_as(lanes, kind(parameter.element))?));
        }
        if let Some(position) = helper.name.strip_prefix(SHADER_SAMPLE).and_then(|digits| digits.parse::<usize>().ok())
        {
            let [texture, sampler] = &self.interface.textures[position];
            return Ok(Expression::primary(
                format!("textureSampleLevel({texture}, {sampler}, {}, 0.0)", arguments[0]),
                F32,
            ));
        }
        let name = match helper.name.as_str() {
            name @ ("half_to_float" | "float_to_half") if self.interface.arithmetic.converts_halves => {
                format!("{name}_directly")
            }
            name => name.to_owned(),
        };
        let call = Expression::call(&name, &arguments, kind(helper.result.element));
        self.interface.helpers.insert(name);
        Ok(call)
    }
}

/// How WGSL's atomic and sub-group functions name an operation.
pub fn suffix(op: BinaryOp) -> &'static str {
    use BinaryOp::*;
    match op {
        Sub => "Sub",
        Mul | FMul => "Mul",
        SMin | UMin | FMin => "Min",
        SMax | UMax | FMax => "Max",
        And => "And",
        Or => "Or",
        Xor => "Xor",
        _ => "Add",
    }
}

/// WGSL's name for an operation that the IR names after it.
fn lower_camel_case(op: impl std::fmt::Debug) -> String {
    let mut name = format!("{op:?}");
    name[..1].make_ascii_lowercase();
    name
}
