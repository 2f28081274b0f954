//! Operations on 8 and 16 bits, done on words.

use crate::ir::*;
use crate::wgsl_out::helpers;
use crate::wgsl_out::words::Words;

const HALF_SIGN: u32 = 0x8000;

/// Clears the bits that `ty` does not have.
pub fn wrap(builder: &mut Builder, word: Value, ty: Type) -> Value {
    builder.op_with(BinaryOp::And, word, ty.mask() as u32)
}

pub fn sign_extend(builder: &mut Builder, word: Value, ty: Type) -> Value {
    let unused = 32u32.saturating_sub(ty.bits());
    let raised = builder.op_with(BinaryOp::Shl, word, unused);
    builder.op_with(BinaryOp::AShr, raised, unused)
}

/// The `float` that a `half` or a `float` stands for.
pub fn to_float(builder: &mut Builder, x: Value, ty: Type) -> Value {
    match (ty, builder.function.as_constant(x)) {
        (Type::F16, Some(bits)) => builder.float(Type::F32, eval::float_value(ty, bits)),
        (Type::F16, None) => helpers::call(builder, "half_to_float", &[&[x]], &[Type::F32])[0],
        _ => x,
    }
}

pub fn from_float(builder: &mut Builder, float: Value, ty: Type) -> Value {
    if ty == Type::F16 { helpers::call(builder, "float_to_half", &[&[float]], &[Type::I32])[0] } else { float }
}

/// An operation whose operands have type `ty`.
pub fn operation(builder: &mut Builder, op: &Op, ty: Type, operands: &[Value]) -> Option<Value> {
    Some(match (op, operands) {
        (Op::Unary(UnaryOp::FNeg), &[x]) => builder.op_with(BinaryOp::Xor, x, HALF_SIGN),
        (Op::Unary(UnaryOp::FAbs), &[x]) => builder.op_with(BinaryOp::And, x, HALF_SIGN - 1),
        // A `float` has over twice the digits of a `half`, so rounding twice gives what rounding once would.
        _ if ty == Type::F16 && op.is_pure() => {
            let floats: Values = operands.iter().map(|&operand| to_float(builder, operand, ty)).collect();
            if let Op::Compare(comparison) = *op {
                return Some(builder.compare(comparison, floats[0], floats[1]));
            }
            let float = builder.value(op.clone(), &floats, Type::F32);
            from_float(builder, float, ty)
        }
        (&Op::Unary(op), &[x]) => unary(builder, op, ty, x),
        (&Op::Binary(op), &[a, b]) => binary(builder, op, ty, a, b),
        (&Op::Compare(comparison @ (Comparison::SLt | Comparison::SLe)), &[a, b]) => {
            let [a, b] = [a, b].map(|side| sign_extend(builder, side, ty));
            builder.compare(comparison, a, b)
        }
        (&Op::Compare(comparison), &[a, b]) => builder.compare(comparison, a, b),
        _ => return None,
    })
}

fn unary(builder: &mut Builder, op: UnaryOp, ty: Type, x: Value) -> Value {
    if op == UnaryOp::Not {
        return builder.op_with(BinaryOp::Xor, x, ty.mask() as u32);
    }
    let (word, unused) = (builder.unary(op, x), 32 - ty.bits());
    match op {
        UnaryOp::CountLeadingZeros => builder.op_with(BinaryOp::Sub, word, unused),
        UnaryOp::CountTrailingZeros => builder.op_with(BinaryOp::UMin, word, ty.bits()),
        UnaryOp::ReverseBits => builder.op_with(BinaryOp::LShr, word, unused),
        _ => word,
    }
}

fn binary(builder: &mut Builder, op: BinaryOp, ty: Type, mut a: Value, mut b: Value) -> Value {
    use BinaryOp::*;
    if matches!(op, SMulHigh | SDiv | SRem | SMin | SMax | AShr) {
        a = sign_extend(builder, a, ty);
    }
    match op {
        Shl | LShr | AShr => b = builder.op_with(And, b, ty.bits() - 1),
        SMulHigh | SDiv | SRem | SMin | SMax => b = sign_extend(builder, b, ty),
        _ => {}
    }
    let word = if matches!(op, SMulHigh | UMulHigh) {
        let product = builder.op(Mul, a, b);
        builder.op_with(LShr, product, ty.bits())
    } else {
        builder.op(op, a, b)
    };
    let stays_narrow = matches!(op, UMulHigh | UDiv | URem | UMin | UMax | And | Or | Xor | LShr);
    if stays_narrow { word } else { wrap(builder, word, ty) }
}
