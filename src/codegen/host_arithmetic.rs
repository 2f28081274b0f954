//! Replaces the parts of the built-in library that make up for what WebGPU lacks. The host has doubles, and its division and
//! square root are correctly rounded, so it does their work in a fraction of the steps.

use clscope_compiler::builtins::Element;
use clscope_compiler::ir::*;
use clscope_compiler::source::Span;

/// Each is well within OpenCL's bound for doubles. `libm`'s `acosh` is left out, since it gives a number for some negative
/// arguments.
const OF_DOUBLES: [(&str, NativeOp); 18] = [
    ("sin", NativeOp::Sin),
    ("cos", NativeOp::Cos),
    ("tan", NativeOp::Tan),
    ("asin", NativeOp::Asin),
    ("acos", NativeOp::Acos),
    ("atan", NativeOp::Atan),
    ("atan2", NativeOp::Atan2),
    ("sinh", NativeOp::Sinh),
    ("cosh", NativeOp::Cosh),
    ("tanh", NativeOp::Tanh),
    ("asinh", NativeOp::Asinh),
    ("atanh", NativeOp::Atanh),
    ("exp", NativeOp::Exp),
    ("exp2", NativeOp::Exp2),
    ("log", NativeOp::Log),
    ("log2", NativeOp::Log2),
    ("pow", NativeOp::Pow),
    ("rsqrt", NativeOp::InverseSqrt),
];

/// A function that this pass adds.
#[derive(PartialEq)]
enum Substitute {
    FusedMultiplyAdd,
    /// An operation, the type of its operands, and their number.
    Operation(Op, Type, usize),
}

/// It comes before `builtins::link`. The module's own functions keep their numbers.
pub fn use_host_arithmetic(module: &mut Module) {
    let rounds_correctly = std::mem::take(&mut module.needs_rounded_divide_sqrt);
    let (first_added, is_relaxed, mut added) = (module.functions.len(), module.relaxed_math, Vec::new());
    for function in &mut module.functions {
        let mut body = std::mem::take(&mut function.body);
        body.visit_blocks_mut(&mut |block| {
            for Instruction { op, operands, .. } in &mut block.instructions {
                let substitute = match op {
                    Op::Unary(UnaryOp::Sqrt) if rounds_correctly && function.ty(operands[0]) == Type::F32 => {
                        Substitute::Operation(op.clone(), Type::F32, 1)
                    }
                    Op::Builtin(signature) => match (signature.name.as_str(), signature.result.element) {
                        ("fma", Element::Float) if !is_relaxed => Substitute::FusedMultiplyAdd,
                        // Linking makes this a product.
                        ("pow", _) if function.as_constant(operands[1]) == Some(2_f64.to_bits()) => continue,
                        (name, Element::Double) if let Some(&(_, op)) = OF_DOUBLES.iter().find(|it| it.0 == name) => {
                            Substitute::Operation(Op::Native(op), Type::F64, operands.len())
                        }
                        _ => continue,
                    },
                    _ => continue,
                };
                let position = added.iter().position(|known| *known == substitute).unwrap_or_else(|| {
                    added.push(substitute);
                    added.len() - 1
                });
                *op = Op::Call(FunctionId((first_added + position) as u32));
            }
        });
        function.body = body;
    }
    for substitute in added {
        module.add_function(substitute.function(module.size_type()));
    }
}

impl Substitute {
    fn function(self, size_type: Type) -> Function {
        let (ty, count) = if let Self::Operation(_, ty, count) = self { (ty, count) } else { (Type::F32, 3) };
        let mut function = Function::new("host_arithmetic", &vec![ty; count], &[ty], Span::NONE);
        let operands = function.body.parameters.clone();
        let mut builder = Builder::new(&mut function, size_type);
        let result = match self {
            Self::FusedMultiplyAdd => fused_multiply_add(&mut builder, &operands),
            Self::Operation(op, ..) => {
                // The sign of a NaN that the host makes depends on its processor.
                let (result, nan) = (builder.value(op, &operands, ty), builder.float(ty, f64::NAN));
                let is_nan = builder.compare(Comparison::FNe, result, result);
                builder.select(is_nan, nan, result)
            }
        };
        builder.exit(Jump::Return, &[result]);
        builder.finish();
        function
    }
}

/// A product of floats is exact in a double. The sum is rounded to odd, so that rounding it again to a float is harmless.
fn fused_multiply_add(builder: &mut Builder, operands: &[Value]) -> Value {
    use BinaryOp::*;
    let [a, b, addend] = [0, 1, 2].map(|at| builder.convert(Conversion::FloatResize, operands[at], Type::F64));
    let product = builder.binary(FMul, a, b);
    let sum = builder.binary(FAdd, product, addend);
    // What the sum has lost, by Knuth's two-sum. It is a NaN if the sum is not finite.
    let kept_addend = builder.binary(FSub, sum, product);
    let kept_product = builder.binary(FSub, sum, kept_addend);
    let losses = [builder.binary(FSub, product, kept_product), builder.binary(FSub, addend, kept_addend)];
    let lost = builder.binary(FAdd, losses[0], losses[1]);
    // Both factors come from floats, so their product cannot underflow.
    let (zero, size, direction) =
        (builder.float(Type::F64, 0.0), builder.unary(UnaryOp::FAbs, lost), builder.binary(FMul, lost, sum));
    let [is_inexact, is_too_large] = [(zero, size), (direction, zero)].map(|(less, greater)| {
        let is_less = builder.compare(Comparison::FLt, less, greater);
        builder.resize(is_less, Type::I64, false)
    });
    let bits = builder.convert(Conversion::Bitcast, sum, Type::I64);
    let truncated = builder.binary(Sub, bits, is_too_large);
    let odd = builder.binary(Or, truncated, is_inexact);
    let odd = builder.convert(Conversion::Bitcast, odd, Type::F64);
    builder.convert(Conversion::FloatResize, odd, Type::F32)
}
