//! What WebGPU refuses of a WGSL launch. Every device refuses it, so that what runs on the simulator runs on a GPU.

use crate::enumerants::spell;
use crate::error::Result;
use crate::format::ImageFormat;
use crate::object::image::Image;
use crate::object::kernel::describe;
use crate::require;
use clscope_backend::{ArgumentValue, NdRange};
use clscope_compiler::builtins::Access;
use clscope_compiler::kernel::{Argument, ArgumentKind};
use clscope_compiler::texture::{Handle, SamplerBits, TextureClass, ViewDimension, texel_of};

pub(super) fn check_binding_size(argument: &Argument, size: u64) -> Result<()> {
    let needed = argument.binding.map_or(0, |binding| u64::from(binding.min_size));
    require!(size >= needed, INVALID_ARG_SIZE, "its type needs at least {needed} bytes, and the buffer has {size}");
    Ok(())
}

pub(super) fn check_texture(argument: &Argument, image: Image) -> Result<()> {
    let Some(texture) = argument.texture() else { return Ok(()) };
    let [order, data_type] = texture.image_format();
    let (given, suitable) = (image.format, ImageFormat { order, data_type });
    if let TextureClass::Storage(_) = texture.class {
        require!(given == suitable, INVALID_ARG_VALUE, "its format needs an image of {suitable}, not of {given}");
        require!(image.levels == 1, INVALID_ARG_VALUE, "a storage texture has one mip level");
    }
    require!(
        matches!(texture.class, TextureClass::Storage(_)) || texel_of(given.data_type) == texture.texel,
        INVALID_ARG_VALUE,
        "it cannot read channels of {}; give it an image such as one of {suitable}",
        spell(given.data_type)
    );
    let [width, height, _, layers] = image.sizes;
    let has_faces = layers == 6 || (texture.dimension == ViewDimension::CubeArray && layers > 0 && layers % 6 == 0);
    require!(
        !texture.is_cube() || (width == height && has_faces),
        INVALID_ARG_VALUE,
        "it needs an array of square 2D images, with 6 layers for each cube"
    );
    Ok(())
}

fn compares(argument: &Argument) -> bool {
    argument.binding.is_some_and(|binding| binding.handle == Some(Handle::Sampler { compares: true }))
}

pub(super) fn check_sampler(argument: &Argument, bits: u32) -> Result<()> {
    require!(
        argument.binding.is_some() || !SamplerBits(bits).is_extended(),
        INVALID_SAMPLER,
        "only WGSL's samplers can have `compare`, `minFilter`, `mipmapFilter`, `lodMinClamp`, `lodMaxClamp`, `addressingV` or `addressingW`"
    );
    let is_suitable = compares(argument) || SamplerBits(bits).comparison().is_none();
    require!(is_suitable, INVALID_SAMPLER, "only a `sampler_comparison` can have `compare`");
    Ok(())
}

/// OpenCL's samplers have no comparison, so as a `sampler_comparison` they get "less".
pub(super) fn complete_samplers(arguments: &[Argument], values: &mut [ArgumentValue]) {
    for (_, value) in arguments.iter().zip(values).filter(|(argument, _)| compares(argument)) {
        if let ArgumentValue::Sampler(bits) = value
            && SamplerBits(*bits).comparison().is_none()
        {
            *bits = SamplerBits(*bits).extended([0; 2], false, Some(SamplerBits::LESS)).0;
        }
    }
}

pub(super) fn check_launch(arguments: &[Argument], values: &[ArgumentValue], range: &NdRange) -> Result<()> {
    require!(
        range.offset == [0; 3],
        INVALID_GLOBAL_OFFSET,
        "WGSL has no global offset; pass it in a uniform and add it in the shader"
    );
    let bound: Vec<_> =
        (0..).zip(arguments).zip(values).filter_map(|(it, value)| Some((it, value.memory_range()?))).collect();
    for (position, &((index, argument), own)) in bound.iter().enumerate() {
        for &((earlier_index, earlier), other) in bound[..position].iter().filter(|it| it.1.memory == own.memory) {
            // WebGPU compares the ranges of two writable bindings, but lets no part of a written buffer be read-only.
            let conflicts = match (is_writable(earlier), is_writable(argument)) {
                (true, true) => own.offset < other.offset + other.size && other.offset < own.offset + own.size,
                (first, second) => first != second,
            };
            require!(
                !conflicts,
                INVALID_KERNEL_ARGS,
                "{} and {} share a memory object, which WGSL forbids when one of them is writable; give each its own",
                describe(earlier_index, earlier),
                describe(index, argument)
            );
        }
    }
    Ok(())
}

fn is_writable(argument: &Argument) -> bool {
    match argument.kind {
        ArgumentKind::Image { access, .. } => access != Access::ReadOnly,
        _ => !argument.qualifiers.is_const,
    }
}
