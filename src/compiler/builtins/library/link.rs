//! Turns `Op::Builtin` into calls of the library.

use std::sync::Arc;

use smallvec::smallvec;

use super::{Arithmetic, Replacement, index, replace_instructions};
use crate::builtins::{Element, ImageKind, Signature};
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// Built-ins whose names start with `shader_` are a shader's own, and stay. The second is followed by the number of a texture.
pub const SHADER_FMA: &str = "shader_fma";
pub const SHADER_SAMPLE: &str = "shader_sample_";

/// Leaves no `Op::Builtin`. The module's own functions and globals keep their numbers.
pub fn link(module: &mut Module) -> Result<(), Diagnostic> {
    link_for(module, Arithmetic::default())
}

/// Links for a shader. The functions that this adds may call `fma`, so the module must be linked once more.
pub fn link_for(module: &mut Module, arithmetic: Arithmetic) -> Result<(), Diagnostic> {
    let relaxed = module.relaxed_math;
    // Only once, since the library's own division must stay as it is when a module is linked again.
    let rounds_correctly = std::mem::take(&mut module.needs_rounded_divide_sqrt);
    let shared: Vec<GlobalId> = module.kernels.iter().flat_map(|kernel| &kernel.local_variables).copied().collect();
    replace_instructions(module, |replacement, Instruction { op, operands, .. }| match op {
        Op::Builtin(signature) if signature.name.starts_with("shader_") => None,
        Op::Builtin(signature) => Some(match signature.parameters[0].element {
            _ if signature.name.starts_with("texture_") => {
                replacement.call(&signature.name, operands, &signature.result.ir_types().collect::<Vec<_>>())
            }
            _ if signature.name.starts_with("mma_") => {
                crate::cuda::multiply_matrices(&mut replacement.builder, signature, operands)
            }
            _ if signature.name.starts_with("shared_") => {
                smallvec![crate::cuda::shared_addresses::link(&mut replacement.builder, operands[0], &shared)]
            }
            Element::Image(kind, _) => replacement.image_access(signature, kind, operands),
            _ => replacement.math(signature, operands, relaxed, arithmetic),
        }),
        Op::Binary(BinaryOp::FDiv) | Op::Unary(UnaryOp::Sqrt)
            if rounds_correctly && replacement.builder.ty(operands[0]) == Type::F32 =>
        {
            Some(replacement.correctly_rounded(operands, arithmetic))
        }
        _ => None,
    })
}

impl Replacement<'_, '_> {
    fn math(&mut self, signature: &Signature, operands: &[Value], relaxed: bool, arithmetic: Arithmetic) -> Values {
        if let ("pow" | "pown", &[x, y]) = (signature.name.as_str(), operands)
            && self.is_two(y)
        {
            return smallvec![self.builder.binary(BinaryOp::FMul, x, x)];
        }
        let name = signature.name.trim_start_matches("half_");
        if arithmetic.fuses && name == "fma" && signature.parameters[0].element == Element::Float {
            // An `Op::MultiplyAdd` of constants would be folded with two roundings.
            let fused = Signature { name: SHADER_FMA.to_owned(), ..signature.clone() };
            return self.builder.emit(Op::Builtin(Arc::new(fused)), operands, &[Type::F32]);
        }
        let mut quicker = relaxed.then_some("relaxed").into_iter().chain(arithmetic.families());
        let family = match signature.parameters[0].element {
            Element::Double => "double",
            _ => quicker.find(|family| index::contains(&format!("{family}_{name}"))).unwrap_or("float"),
        };
        let result_types: Vec<Type> = signature.result.ir_types().collect();
        if signature.parameters[0].element == Element::Half && name == "fma" {
            // In a float, the sum would be rounded twice. A double has enough digits that the second rounding does no harm.
            let [a, b, c] = [0, 1, 2].map(|i| self.builder.convert(Conversion::FloatResize, operands[i], Type::F64));
            let sum = self.builder.value(Op::MultiplyAdd, &[a, b, c], Type::F64);
            return smallvec![self.builder.convert(Conversion::FloatResize, sum, Type::F16)];
        }
        self.call_widening_halves(&format!("{family}_{name}"), operands, &result_types)
    }

    /// The quotient of two floats, or the square root of one.
    fn correctly_rounded(&mut self, operands: &[Value], arithmetic: Arithmetic) -> Values {
        let family = if arithmetic.fuses { "fused_checked" } else { "float_rounded" };
        let &[a, b] = operands else { return self.call(&format!("{family}_sqrt"), operands, &[Type::F32]) };
        let divisor = self.builder.function.as_constant(b).map(|bits| f32::from_bits(bits as u32));
        let is_power_of_two = |it: &f32| it.to_bits().trailing_zeros() >= f32::MANTISSA_DIGITS - 1;
        if let Some(inverse) = divisor.filter(is_power_of_two).map(f32::recip).filter(|it| it.is_normal()) {
            let inverse = self.builder.float(Type::F32, inverse.into());
            return smallvec![self.builder.binary(BinaryOp::FMul, a, inverse)];
        }
        self.call(&format!("{family}_divide"), operands, &[Type::F32])
    }

    fn is_two(&self, value: Value) -> bool {
        let ty = self.builder.ty(value);
        self.builder.function.as_constant(value) == Some(if ty.is_float() { eval::float_bits(ty, 2.0) } else { 2 })
    }

    /// The library has no functions of `half`, so such operands and results are converted to and from `float`.
    fn call_widening_halves(&mut self, name: &str, operands: &[Value], result_types: &[Type]) -> Values {
        let widen = |ty| if ty == Type::F16 { Type::F32 } else { ty };
        let builder = &mut self.builder;
        let operands: Values =
            operands.iter().map(|&x| builder.convert(Conversion::FloatResize, x, widen(builder.ty(x)))).collect();
        let results = self.call(name, &operands, &result_types.iter().copied().map(widen).collect::<Vec<_>>());
        results.iter().zip(result_types).map(|(&x, &ty)| self.builder.convert(Conversion::FloatResize, x, ty)).collect()
    }

    /// The library takes three coordinates and a layer for every kind of image, and four components for a colour.
    fn image_access(&mut self, signature: &Signature, kind: ImageKind, operands: &[Value]) -> Values {
        let is_sampled = signature.parameters[1].element == Element::Sampler;
        let (image_and_sampler, rest) = operands.split_at(1 + usize::from(is_sampled));
        let (given, color) = rest.split_at(signature.parameters[image_and_sampler.len()].lanes.into());
        let (dimensions, coordinate_type) = (usize::from(kind.dimensions()), self.builder.ty(given[0]));
        let zero = self.builder.constant(coordinate_type, 0);
        let mut arguments = Values::from_slice(image_and_sampler);
        arguments.extend((0..3).map(|axis| if axis < dimensions { given[axis] } else { zero }));
        arguments.push(if kind.is_array() { given[dimensions] } else { zero });
        if coordinate_type.is_float() {
            arguments.push(self.builder.constant(Type::I32, dimensions as u64));
        }

        let element = signature.parameters.last().filter(|_| !color.is_empty()).unwrap_or(&signature.result).element;
        let colors = if element.is_float() { "float" } else { element.name() };
        if !color.is_empty() {
            arguments.extend(color.iter().copied().cycle().take(4));
            return self.call_widening_halves(&format!("image_write_{colors}"), &arguments, &[]);
        }
        let action = match (is_sampled, coordinate_type) {
            (false, _) => "read",
            (true, Type::I32) => "read_addressed",
            (true, _) => "sample",
        };
        // Signed and unsigned channels are both read as the image's format says.
        let colors = if element.is_float() { "float" } else { "int" };
        let result_types: Vec<Type> = signature.result.ir_types().take(1).flat_map(|ty| [ty; 4]).collect();
        let mut lanes = self.call_widening_halves(&format!("image_{action}_{colors}"), &arguments, &result_types);
        lanes.truncate(signature.result.lanes.into());
        lanes
    }
}
