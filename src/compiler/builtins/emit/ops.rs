//! Short names for the operations that the emitters combine.

use super::Call;
use crate::builtins::Element;
use crate::ir::{BinaryOp, Comparison, Conversion, MemoryAccess, NativeOp, Op, Type, Value, eval};

/// A value, or the bits of a constant of the other operand's type.
pub trait Operand: Copy {
    fn value(self, call: &mut Call, ty: Type) -> Value;
}

impl Operand for Value {
    fn value(self, _: &mut Call, _: Type) -> Value {
        self
    }
}

impl Operand for u64 {
    fn value(self, call: &mut Call, ty: Type) -> Value {
        call.builder.constant(ty, self)
    }
}

macro_rules! operations {
    ($method:ident: $($name:ident = $op:expr),* $(,)?) => {$(
        pub(super) fn $name(&mut self, a: Value, b: impl Operand) -> Value {
            let b = b.value(self, self.ty(a));
            self.builder.$method($op, a, b)
        }
    )*};
}

impl Call<'_, '_> {
    operations!(binary: add = BinaryOp::Add, sub = BinaryOp::Sub, mul = BinaryOp::Mul, and = BinaryOp::And);
    operations!(binary: or = BinaryOp::Or, xor = BinaryOp::Xor, shl = BinaryOp::Shl, lshr = BinaryOp::LShr);
    operations!(binary: ashr = BinaryOp::AShr, fadd = BinaryOp::FAdd, fsub = BinaryOp::FSub, fmul = BinaryOp::FMul);
    operations!(compare: eq = Comparison::Eq, ne = Comparison::Ne, ult = Comparison::ULt, slt = Comparison::SLt);
    operations!(compare: flt = Comparison::FLt, fle = Comparison::FLe);

    pub(super) fn ty(&self, value: Value) -> Type {
        self.builder.ty(value)
    }

    /// The number of bits in `value`.
    pub(super) fn width(&self, value: Value) -> u64 {
        self.ty(value).bits().into()
    }

    pub(super) fn select(&mut self, condition: Value, if_true: impl Operand, if_false: Value) -> Value {
        let if_true = if_true.value(self, self.ty(if_false));
        self.builder.select(condition, if_true, if_false)
    }

    pub(super) fn not(&mut self, x: Value) -> Value {
        self.builder.unary(crate::ir::UnaryOp::Not, x)
    }

    /// A float of `like`'s type.
    pub(super) fn number(&mut self, like: Value, value: f64) -> Value {
        self.builder.float(self.ty(like), value)
    }

    pub(super) fn mad(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.builder.value(Op::MultiplyAdd, &[a, b, c], self.ty(a))
    }

    pub(super) fn native(&mut self, op: NativeOp, operands: &[Value]) -> Value {
        self.builder.value(Op::Native(op), operands, self.ty(operands[0]))
    }

    /// The minimum, compared as signed, unsigned or float, by the call's first parameter.
    pub(super) fn min(&mut self, a: Value, b: Value) -> Value {
        self.builder.binary(named_operation("min", self.element()), a, b)
    }

    pub(super) fn max(&mut self, a: Value, b: Value) -> Value {
        self.builder.binary(named_operation("max", self.element()), a, b)
    }

    /// `x` as an integer of its width.
    pub(super) fn bits(&mut self, x: Value) -> Value {
        self.builder.convert(Conversion::Bitcast, x, integer_like(self.ty(x)))
    }

    /// The inverse of [`Call::bits`].
    pub(super) fn with_type_of(&mut self, like: Value, bits: Value) -> Value {
        self.builder.convert(Conversion::Bitcast, bits, self.ty(like))
    }

    /// A float's bits without its sign. As integers, these compare as the absolute values do, and NaNs are the greatest.
    pub(super) fn magnitude(&mut self, x: Value) -> Value {
        let bits = self.bits(x);
        self.and(bits, self.ty(x).mask() >> 1)
    }

    pub(super) fn infinity_bits(&self, x: Value) -> u64 {
        eval::float_bits(self.ty(x), f64::INFINITY)
    }

    pub(super) fn test_nan(&mut self, x: Value) -> Value {
        let magnitude = self.magnitude(x);
        let infinity = self.builder.constant(self.ty(magnitude), self.infinity_bits(x));
        self.ult(infinity, magnitude)
    }

    pub(super) fn test_infinite(&mut self, x: Value) -> Value {
        let magnitude = self.magnitude(x);
        self.eq(magnitude, self.infinity_bits(x))
    }

    /// Whether the top bit of an integer or a float is set.
    pub(super) fn test_sign(&mut self, x: Value) -> Value {
        let bits = self.bits(x);
        self.slt(bits, 0)
    }

    pub(super) fn copysign(&mut self, x: Value, sign: Value) -> Value {
        let (magnitude, sign) = (self.magnitude(x), self.bits(sign));
        let sign = self.and(sign, 1 << (self.width(x) - 1));
        let bits = self.or(magnitude, sign);
        self.with_type_of(x, bits)
    }

    /// An ordinary access to an address that is a multiple of `lanes` values of type `ty`.
    pub(super) fn aligned(ty: Type, lanes: usize) -> MemoryAccess {
        MemoryAccess { align: ty.bits() / 8 * lanes.next_power_of_two() as u32, volatile: false }
    }
}

fn integer_like(ty: Type) -> Type {
    Type::integer(ty.bits()).unwrap_or(ty)
}

/// The operation that the `add` of `atomic_add` or the `min` of `work_group_reduce_min` stands for.
pub fn named_operation(word: &str, element: Element) -> BinaryOp {
    use BinaryOp::*;
    let [float, signed, unsigned] = match word {
        "add" | "inc" => [FAdd, Add, Add],
        "sub" | "dec" => [FSub, Sub, Sub],
        "mul" => [FMul, Mul, Mul],
        "min" => [FMin, SMin, UMin],
        "max" => [FMax, SMax, UMax],
        "and" | "all" => [And; 3],
        "or" | "any" => [Or; 3],
        _ => [Xor; 3],
    };
    if element.is_float() {
        float
    } else if element.is_signed_integer() {
        signed
    } else {
        unsigned
    }
}

/// What follows the last underscore.
pub fn last_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}
