//! Describes the bindings of a WGSL kernel that runs as written, or says why this device cannot take it so. Such a
//! kernel is translated from its IR instead, as OpenCL C is.

use wgpu::{BindingType, BufferBindingType, SamplerBindingType};

use super::Gpu;
use super::objects::Slot;
use super::textures::binding_type;
use clscope_backend::{ArgumentValue, Dispatch, Failure, FailureKind};
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::AddressSpace;
use clscope_compiler::kernel::{Argument, ArgumentKind};
use clscope_compiler::texture::{SamplerBits, Wrapping};
use clscope_compiler::wgsl_out::split_wgsl;

/// Where the bytes of `var<immediate>` start among a dispatch's uniforms, after those of a split launch.
pub const IMMEDIATE_OFFSET: usize = 256;

/// A slot for each argument.
pub fn slots(gpu: &Gpu, dispatch: &Dispatch) -> Result<Vec<Slot>, Box<Diagnostic>> {
    let text = &dispatch.compilation.web_text;
    if text.needs_wgpu {
        return Err(Diagnostic::error(dispatch.declaration().span, "WebGPU lacks wgpu's extensions").into());
    }
    if let Some(span) = text.enables_f16.filter(|_| !gpu.features.contains(wgpu::Features::SHADER_F16)) {
        return Err(Diagnostic::error(span, "the device lacks the feature `shader-f16`").into());
    }
    let slot = |(argument, value): (&Argument, _)| {
        let Some(at) = argument.binding else { return Ok(Slot::dynamic_uniform(text.immediate_binding)) };
        let ty = if at.group < gpu.limits.max_bind_groups {
            type_of(gpu, argument, value)
        } else {
            Err("the device has too few bind groups")
        };
        let refuse = |reason| Diagnostic::error(argument.span, format!("cannot bind `{}`: {reason}", argument.name));
        Ok(Slot { group: at.group, binding: at.binding, ty: ty.map_err(refuse)? })
    };
    dispatch.declaration().arguments.iter().zip(&dispatch.arguments).map(slot).collect()
}

fn type_of(gpu: &Gpu, argument: &Argument, value: &ArgumentValue) -> Result<BindingType, &'static str> {
    let buffer = |ty| Ok(BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None });
    match (argument.kind, value) {
        (ArgumentKind::Image { access, .. }, ArgumentValue::Image(_, image))
            if let Some(texture) = argument.texture() =>
        {
            binding_type(gpu, texture, access, image)
        }
        (_, &ArgumentValue::Sampler(bits)) => Ok(BindingType::Sampler(match SamplerBits(bits) {
            bits if bits.wrappings().contains(&Wrapping::Border) => {
                return Err("WebGPU's samplers have no border colour");
            }
            bits if bits.comparison().is_some() => SamplerBindingType::Comparison,
            bits if bits.is_linear() || bits.minifies_linearly() || bits.blends_levels() => {
                SamplerBindingType::Filtering
            }
            _ => SamplerBindingType::NonFiltering,
        })),
        (ArgumentKind::Pointer { space: AddressSpace::Constant, .. }, _) => buffer(BufferBindingType::Uniform),
        _ => buffer(BufferBindingType::Storage { read_only: argument.qualifiers.is_const }),
    }
}

/// Whether WebGPU may have refused the kernel for want of a language feature, a texture format or filtering. A kernel
/// that passes one of its limits keeps that error.
pub fn may_lack_a_feature(dispatch: &Dispatch, failure: &Failure) -> bool {
    let has_textures = dispatch.declaration().arguments.iter().any(|argument| argument.texture().is_some());
    failure.kind != FailureKind::OutOfMemory && (has_textures || !failure.diagnostics.is_empty())
}

/// The shader's text. If it `is_split`, it and `slots` gain the uniform that says where a dispatch starts.
pub fn text(dispatch: &Dispatch, slots: &mut Vec<Slot>, is_split: bool) -> Result<String, Failure> {
    let text = dispatch.compilation.web_text.of(dispatch.compilation.wgsl());
    if !is_split {
        return Ok(text);
    }
    let is_free = |binding: &u32| slots.iter().all(|slot| (slot.group, slot.binding) != (0, *binding));
    let binding = (0..).find(is_free).unwrap_or_default();
    slots.push(Slot::dynamic_uniform(binding));
    let refusal = || Failure::new(FailureKind::Unsupported, "the kernel cannot run in parts");
    split_wgsl(&text, &dispatch.declaration().name, binding).ok_or_else(refusal)
}
