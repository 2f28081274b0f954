//! Gives linear filtering to the GPU's texture units, where the launch says that an image can be a texture.
//!
//! Their weights have about 8 bits, which OpenCL allows: it sets no bound on a filter's error. Such a read becomes a
//! built-in that `builtins::link` leaves alone, and that the writer prints as `textureSampleLevel`.

use super::objects::Objects;
use super::rewrite::{Lowered, Lowering, Rewriter, rewrite};
use super::{ArgumentFacts, SampledImage, Specialization, helpers};
use crate::builtins::{Access, Element, ImageKind, SHADER_SAMPLE, Signature};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes::{self, Inlining, Plan};
use crate::texture::{Order, SamplerBits, Wrapping};

/// Every adapter can bind this many textures and samplers.
const MAX_TEXTURES: usize = 16;
const NORMALIZED_COORDINATES: u32 = 1;

/// Must run before the built-ins are linked.
pub fn use_textures(
    module: &mut Module,
    objects: &mut Objects,
    specialization: &Specialization,
) -> Result<(), Diagnostic> {
    let samples = |function: &Function| function.body.any(&|it| dimensions_sampled(&it.op).is_some());
    let is_filterable = |argument| specialization.memory(argument).is_filterable;
    if !(0..specialization.arguments.len()).any(is_filterable) || !module.functions.iter().any(samples) {
        return Ok(());
    }
    // Afterwards each read is in the kernel's own function, and names its image and its sampler directly.
    passes::optimize(module, &Plan { inlining: Inlining::Small, unrolling: None, local_size: None })?;
    let (size_type, kernel) = (module.size_type(), &module.kernels[0]);
    let function = &mut module.functions[kernel.function.index()];
    let parameter_of = |argument| function.body.parameters.get(kernel.first_parameter(argument)).copied();
    let parameters = (0..kernel.arguments.len()).map(parameter_of).collect();
    rewrite(function, size_type, &mut Sampling { parameters, specialization, textures: &mut objects.textures })
}

/// If the operation reads floats from a plain image at coordinates that are floats, the image's dimensions.
fn dimensions_sampled(op: &Op) -> Option<usize> {
    let Op::Builtin(signature) = op else { return None };
    let Signature { parameters, result, .. } = &**signature;
    let elements: Vec<Element> = parameters.iter().map(|parameter| parameter.element).collect();
    match (&elements[..], result.element) {
        (&[Element::Image(kind, Access::ReadOnly), Element::Sampler, Element::Float], Element::Float) => {
            matches!(kind, ImageKind::Image2d | ImageKind::Image3d).then(|| kind.dimensions().into())
        }
        _ => None,
    }
}

struct Sampling<'a> {
    /// By argument.
    parameters: Vec<Option<Value>>,
    specialization: &'a Specialization,
    textures: &'a mut Vec<SampledImage>,
}

impl Sampling<'_> {
    /// The texture that can do this read, and its position among the shader's.
    fn texture_for(&mut self, function: &Function, read: &Instruction) -> Option<(usize, SampledImage)> {
        let dimensions = dimensions_sampled(&read.op)?;
        let argument_of = |operand: usize| self.parameters.iter().position(|&it| it == Some(read.operands[operand]));
        let argument = argument_of(0).filter(|&argument| self.specialization.memory(argument).is_filterable)?;
        let sampler = match argument_of(1).map(|sampler| self.specialization.argument(sampler)) {
            Some(ArgumentFacts::Sampler(bits)) => bits,
            _ => function.as_constant(read.operands[1])? as u32,
        };
        let texture =
            Some(SampledImage { argument, dimensions, sampler }).filter(|_| SamplerBits(sampler).is_linear())?;
        if !self.textures.contains(&texture) && self.textures.len() < MAX_TEXTURES {
            self.textures.push(texture);
        }
        Some((self.textures.iter().position(|&known| known == texture)?, texture))
    }
}

impl Lowering for Sampling<'_> {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let Some((position, texture)) = self.texture_for(rewriter.builder.function, instruction) else {
            return Ok(Lowered::Kept);
        };
        let given: Values = instruction.operands[2..].iter().map(|&operand| rewriter.get(operand)).collect();
        let builder = &mut rewriter.builder;
        let (mut coordinates, mut coverage) = (Values::new(), builder.float(Type::F32, 1.0));
        let properties = [ImageProperty::Width, ImageProperty::Height, ImageProperty::Depth];
        for (&given, property) in given.iter().zip(properties).take(texture.dimensions) {
            let size = builder.value(Op::ImageProperty(property), &instruction.operands[..1], Type::I32);
            let (size, one) =
                (builder.convert(Conversion::SignedToFloat, size, Type::F32), builder.float(Type::F32, 1.0));
            let texel = builder.value(Op::Native(NativeOp::Divide), &[one, size], Type::F32);
            let [normalized, in_texels] = match texture.sampler & NORMALIZED_COORDINATES {
                0 => [builder.binary(BinaryOp::FMul, given, texel), given],
                _ => [given, builder.binary(BinaryOp::FMul, given, size)],
            };
            coordinates.push(normalized);
            let along = helpers::call(builder, "shader_share_inside", &[&[in_texels], &[size]], &[Type::F32])[0];
            coverage = builder.binary(BinaryOp::FMul, coverage, along);
        }
        let mut color = helpers::call(builder, &format!("{SHADER_SAMPLE}{position}"), &[&coordinates], &[Type::F32; 4]);
        // WebGPU has no border, so the edge's colour fades out instead. An alpha that the format lacks is 1 there too.
        if SamplerBits(texture.sampler).wrappings()[0] == Wrapping::Border {
            let [order, ..] = self.specialization.memory(texture.argument).format.unwrap_or_default();
            let channels = if [Order::R as u32, Order::Rg as u32].contains(&order) { 3 } else { 4 };
            for lane in &mut color[..channels] {
                *lane = helpers::call(builder, "shader_faded", &[&[*lane], &[coverage]], &[Type::F32])[0];
            }
        }
        Ok(Lowered::values(&color))
    }
}
