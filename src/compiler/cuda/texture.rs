//! Texture and surface objects. An object is the address of a small buffer, the *descriptor*, which says where the texels
//! are and how to sample them. `texture/objects.cl` in the built-in library reads it for a texture, and
//! `headers/texture.cuh` for a surface.
//!
//! A read of one channel stays one `Op::Builtin`, so that a register estimate sees one instruction.

use std::sync::Arc;

use serde::Deserialize;

use super::reach::argument_sources;
use crate::builtins::{BuiltinType, Element, Pointee, Signature};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::kernel::KnownTexture;
use crate::passes::{self, Inlining, Plan};

/// The library's functions, by the type of their result.
const READS: [(&str, Element); 2] = [("texture_object_float", Element::Float), ("texture_object_int", Element::Int)];

/// What a texture gives for coordinates outside it, in the order of `cudaTextureAddressMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AddressMode {
    Wrap,
    #[default]
    Clamp,
    Mirror,
    Border,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureDescription {
    /// Where the first texel is in its buffer.
    pub offset: u64,
    /// In texels, and 1 where unused. Layers take the axis after the last.
    pub extent: [u32; 3],
    pub row_pitch: u32,
    pub slice_pitch: u32,
    pub channels: u8,
    pub channel: Element,
    pub address_modes: [AddressMode; 3],
    /// `cudaFilterModeLinear`
    pub is_filtered: bool,
    pub has_normalized_coordinates: bool,
    /// `cudaReadModeNormalizedFloat`
    pub reads_normalized: bool,
    pub border: [f32; 4],
}

impl TextureDescription {
    fn channel_bytes(&self) -> u32 {
        self.channel.ir_type().map_or(0, |ty| ty.bits() / 8)
    }

    pub fn texel_bytes(&self) -> u32 {
        self.channel_bytes() * u32::from(self.channels)
    }

    /// Why CUDA would not make this object over a buffer of `size` bytes.
    pub fn check(&self, size: u64) -> Result<(), String> {
        let (is_integer, [width, height, depth]) = (self.channel.is_integer(), self.extent.map(u64::from));
        let refusal = if ![1, 2, 4].contains(&self.channels) {
            "a texel has 1, 2 or 4 channels"
        } else if !(is_integer || self.channel.is_float()) || self.channel_bytes() > 4 {
            "a channel is an integer or a float of at most 32 bits"
        } else if self.reads_normalized && (!is_integer || self.channel_bytes() == 4) {
            "only integers of 8 or 16 bits can be read as normalized floats"
        } else if self.is_filtered && is_integer && !self.reads_normalized {
            "linear filtering needs floats, or integers that are read as normalized floats"
        } else if self.extent.contains(&0) || self.extent.iter().any(|&side| side > 1 << 30) {
            "each side of a texture has from 1 to 2^30 texels"
        } else {
            let pitched = (height - 1) * u64::from(self.row_pitch) + (depth - 1) * u64::from(self.slice_pitch);
            let end = self.offset.saturating_add(pitched + width * u64::from(self.texel_bytes()));
            let fits = (end <= size).then_some(());
            return fits.ok_or_else(|| format!("the texture needs {end} bytes, and its buffer has {size}"));
        };
        Err(refusal.to_owned())
    }

    /// The descriptor, for texels in the buffer at `address`.
    pub fn descriptor(&self, address: u64) -> [u32; 16] {
        let (start, [width, height, depth]) = (address + self.offset, self.extent);
        // Wrapping and mirroring apply only to normalized coordinates.
        let [x, y, z] = self.address_modes.map(|mode| match mode {
            AddressMode::Wrap | AddressMode::Mirror if !self.has_normalized_coordinates => AddressMode::Clamp as u32,
            mode => mode as u32,
        });
        let flags = [
            self.is_filtered,
            self.has_normalized_coordinates,
            self.reads_normalized,
            self.channel.is_signed_integer(),
            self.channel.is_float(),
        ];
        let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u32::from(flag));
        let format = self.channel_bytes() | u32::from(self.channels) << 8;
        let words = [
            [start as u32, (start >> 32) as u32, self.row_pitch, self.slice_pitch],
            [width, height, depth, format],
            [x, y, z, flags],
            self.border.map(f32::to_bits),
        ];
        std::array::from_fn(|index| words[index / 4][index % 4])
    }
}

/// A read of one channel, of type `texel`. The operands are the object, three coordinates, the shape and the channel.
pub(super) fn emit(builder: &mut Builder, texel: Element, operands: &[Value]) -> Values {
    use Element::{Float, Int, ULong};
    let (name, result) = READS[usize::from(!texel.is_float())];
    let parameters = [ULong, Float, Float, Float, Int, Int].map(BuiltinType::scalar).into();
    let signature = Signature { name: name.to_owned(), parameters, result: BuiltinType::scalar(result) };
    builder.emit(Op::Builtin(Arc::new(signature)), operands, result.ir_type().as_slice())
}

/// Makes each read of a `KnownTexture` sample its buffer directly. With the descriptor as constants, few of the sampler's
/// cases are left, and a shader need not follow addresses. `module` has one kernel.
pub(crate) fn specialize_textures(module: &mut Module) -> Result<(), Diagnostic> {
    let Some(cuda) = module.kernels[0].cuda.clone().filter(|cuda| !cuda.textures.is_empty()) else { return Ok(()) };
    passes::optimize(module, &Plan { inlining: Inlining::Eager, unrolling: None, local_size: None })?;
    let (sources, kernel) = (argument_sources(module), &module.kernels[0]);
    let function = &mut module.functions[kernel.function.index()];
    let mut body = std::mem::take(&mut function.body);
    let parameters = body.parameters.clone();
    let mut builder = Builder::new(function, Type::I64);
    body.visit_blocks_mut(&mut |block| {
        for read in block.instructions.iter_mut().filter(|it| texel_of(&it.op).is_some()) {
            let source = sources.get(&read.operands[0]).copied();
            let Some(texture) = cuda.textures.iter().find(|it| Some((it.argument, it.offset)) == source) else {
                continue;
            };
            let label = builder.function.new_label();
            (builder.span, read.op) = (read.span, Op::Scope(label));
            builder.begin_block();
            let bits =
                sample(&mut builder, parameters[kernel.first_parameter(texture.texels)], texture, &read.operands[1..]);
            let texel = builder.convert(Conversion::Bitcast, bits, builder.ty(read.results[0]));
            read.operands.clear();
            read.blocks = [builder.end_block(Jump::Break(label), &[texel])].into();
        }
    });
    function.body = body;
    Ok(())
}

/// `place` has the operands of a read that follow the object.
fn sample(builder: &mut Builder, buffer: Value, texture: &KnownTexture, place: &[Value]) -> Value {
    use Element::{Float, Int, UChar};
    let pointee = Pointee { space: AddressSpace::Global, is_const: true, is_volatile: false, is_atomic: false };
    let mut parameters = vec![BuiltinType { pointer: Some(pointee), ..BuiltinType::scalar(UChar) }];
    parameters.extend([BuiltinType { lanes: 4, ..BuiltinType::scalar(Int) }; 4]);
    parameters.extend([Float, Float, Float, Int, Int].map(BuiltinType::scalar));
    let signature =
        Signature { name: "texture_object_sample".to_owned(), parameters, result: BuiltinType::scalar(Int) };
    let buffer = builder.convert(Conversion::AddressSpace, buffer, Type::Pointer(AddressSpace::Generic));
    let buffer = builder.convert(Conversion::AddressSpace, buffer, Type::Pointer(AddressSpace::Global));
    let mut operands = vec![builder.offset_bytes(buffer, texture.descriptor[0])];
    operands.extend(texture.descriptor.map(|word| builder.constant(Type::I32, word.into())));
    operands.extend(place);
    builder.emit(Op::Builtin(Arc::new(signature)), &operands, &[Type::I32])[0]
}

/// The type that `op` gives, if it reads a texture object.
pub fn texel_of(op: &Op) -> Option<Element> {
    let Op::Builtin(signature) = op else { return None };
    READS.iter().find(|(name, _)| *name == signature.name).map(|&(_, texel)| texel)
}

/// How a kernel reads a texture object that lies at `offset` in an argument.
#[derive(Clone, Copy, Debug)]
pub struct TextureRead {
    pub argument: usize,
    pub offset: u32,
    /// `Float` or `Int`.
    pub texel: Element,
    pub channels: u8,
    /// The number of coordinates, with the layer. 0 for `tex1Dfetch`.
    pub axes: u8,
}

impl TextureRead {
    pub(super) fn of(read: &Instruction, function: &Function, argument: usize, offset: u32) -> Option<Self> {
        let texel = texel_of(&read.op)?;
        let [shape, channel] = [4, 5].map(|operand| function.as_constant(read.operands[operand]).unwrap_or(0) as u8);
        Some(Self { argument, offset, texel, channels: (channel + 1).next_power_of_two(), axes: shape % 4 + shape / 4 })
    }
}
