//! Textures, as images. Queries and bounds are operations here. Texels are the job of the library's `texture_*`
//! functions, which are linked only when the kernel is to run.

use std::sync::Arc;

use smallvec::smallvec;

use super::function::Lowerer;
use super::shape::{element, is_signed, lane_type};
use crate::builtins::{Access, BuiltinType, Element, Signature};
use crate::ir::ImageProperty::{self, *};
use crate::ir::{BinaryOp, Comparison, Conversion, Indexed, Jump, Op, Type, Value, Values};
use crate::texture::{Packing, SAMPLES, SamplerBits, TexelFormat, TextureClass, TextureType, ViewDimension};
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::tree::ExprId;
use crate::wgsl::types::{self, Scalar, TypeId};
use crate::wgsl::words::{self, Dimension};

const CUBE_FACES: u32 = 6;

pub fn describe(texture: types::Texture) -> (TextureType, Access) {
    let (class, access) = match texture.class {
        types::TextureClass::Sampled(_) => (TextureClass::Sampled { is_depth: false }, words::Access::Read),
        types::TextureClass::Depth => (TextureClass::Sampled { is_depth: true }, words::Access::Read),
        types::TextureClass::Multisampled(_) => (TextureClass::Multisampled { is_depth: false }, words::Access::Read),
        types::TextureClass::DepthMultisampled => (TextureClass::Multisampled { is_depth: true }, words::Access::Read),
        types::TextureClass::External => (TextureClass::External, words::Access::Read),
        types::TextureClass::Storage(format, access) => {
            (TextureClass::Storage(TexelFormat::named(format.name()).expect("every format has an image")), access)
        }
    };
    let dimension = match texture.dimension {
        Dimension::D1 => ViewDimension::D1,
        Dimension::D2 => ViewDimension::D2,
        Dimension::D2Array => ViewDimension::D2Array,
        Dimension::D3 => ViewDimension::D3,
        Dimension::Cube => ViewDimension::Cube,
        Dimension::CubeArray => ViewDimension::CubeArray,
    };
    let access = match access {
        words::Access::Read => Access::ReadOnly,
        words::Access::Write => Access::WriteOnly,
        words::Access::ReadWrite | words::Access::Atomic => Access::ReadWrite,
    };
    (TextureType { dimension, texel: element(texture.channel()), class }, access)
}

/// The texture of one call, and the arguments after it that have not been taken yet.
struct Call<'a> {
    expression: ExprId,
    image: Value,
    declared: types::Texture,
    ty: TextureType,
    access: Access,
    rest: std::iter::Zip<std::slice::Iter<'a, ExprId>, std::slice::Iter<'a, Values>>,
}

impl<'a> Call<'a> {
    fn next(&mut self) -> (ExprId, &'a Values) {
        self.next_if(true).expect("the checker has counted the arguments")
    }

    fn next_if(&mut self, is_there: bool) -> Option<(ExprId, &'a Values)> {
        is_there.then(|| self.rest.next()).flatten().map(|(&expression, values)| (expression, values))
    }
}

impl Lowerer<'_, '_> {
    pub fn texture(&mut self, function: Builtin, arguments: &[ExprId], operands: &[Values], result: TypeId) -> Values {
        let texture_at = |(position, &argument): (usize, &ExprId)| match self.source.tree.types[self.type_of(argument)]
        {
            types::Type::Texture(declared) => Some((position, declared)),
            _ => None,
        };
        let (position, declared) = arguments.iter().enumerate().find_map(texture_at).expect("it takes a texture");
        let ((ty, access), rest) =
            (describe(declared), arguments[position + 1..].iter().zip(&operands[position + 1..]));
        let call =
            &mut Call { expression: arguments[position], image: operands[position][0], declared, ty, access, rest };
        let types = self.source.ir_types(result);
        let bits = match function {
            TextureDimensions => {
                let level = self.level(call);
                self.size(call, level)
            }
            TextureNumLayers => smallvec![self.layers(call)],
            TextureNumLevels => smallvec![self.property(call, Levels)],
            TextureNumSamples => smallvec![self.word(SAMPLES)],
            TextureLoad => self.texture_load(call),
            _ if function == TextureStore || function.is_wgpu() => return self.texture_write(function, call),
            // Only a gather has an argument before the texture: the component.
            _ => self.sample(function, call, operands[..position].first()),
        };
        bits.into_iter().zip(types).map(|(lane, ty)| self.builder.convert(Conversion::Bitcast, lane, ty)).collect()
    }

    fn property(&mut self, call: &Call, property: ImageProperty) -> Value {
        self.builder.value(Op::ImageProperty(property), &[call.image], Type::I32)
    }

    fn layers(&mut self, call: &Call) -> Value {
        let layers = self.property(call, ArraySize);
        if call.ty.is_cube() { self.builder.binary_constant(BinaryOp::UDiv, layers, CUBE_FACES.into()) } else { layers }
    }

    /// The size along each axis, at the first mip level unless another is given.
    fn size(&mut self, call: &Call, level: Option<Value>) -> Values {
        let axes = [Width, Height, Depth].into_iter().take(call.ty.image_kind().dimensions().into());
        let along = |axis| {
            let size = self.property(call, axis);
            let Some(level) = level else { return size };
            let halved = self.builder.binary(BinaryOp::LShr, size, level);
            self.builder.binary_constant(BinaryOp::UMax, halved, 1)
        };
        axes.map(along).collect()
    }

    fn clamp_to_texture(
        &mut self,
        call: &Call,
        of: Indexed,
        (expression, index): (ExprId, Value),
        length: Value,
    ) -> Value {
        self.clamp(self.subscript_of(of, call.expression, expression), Some(call.image), index, length)
    }

    /// Takes the last argument, if there is one, and gives it if it is a mip level. All samples of a texel are alike.
    fn level(&mut self, call: &mut Call) -> Option<Value> {
        let (expression, index) = call.next_if(true)?;
        if let TextureClass::Multisampled { .. } = call.ty.class {
            let samples = self.word(SAMPLES);
            self.clamp_to_texture(call, Indexed::TextureSamples, (expression, index[0]), samples);
            return None;
        }
        let levels = self.property(call, Levels);
        let level = self.clamp_to_texture(call, Indexed::TextureLevels, (expression, index[0]), levels);
        Some(level).filter(|_| self.builder.function.as_constant(index[0]) != Some(0))
    }

    /// Calls `texture_NAME`, whose first parameter is the image. The result has `lanes` of `result`.
    fn library(&mut self, call: &Call, name: &str, operands: &[&[Value]], (result, lanes): (Element, u8)) -> Values {
        let parameters = vec![BuiltinType::scalar(Element::Image(call.ty.image_kind(), call.access))];
        let result = BuiltinType { lanes, ..BuiltinType::scalar(result) };
        let (signature, types) = (Signature { name: format!("texture_{name}"), parameters, result }, result.ir_types());
        let operands = [&[call.image], &operands.concat()[..]].concat();
        self.builder.emit(Op::Builtin(Arc::new(signature)), &operands, &types.collect::<Vec<_>>())
    }

    /// The library takes three lanes for a vector of any dimensions.
    fn padded(&mut self, lanes: &[Value], ty: Type) -> [Value; 3] {
        let zero = self.builder.constant(ty, 0);
        [0, 1, 2].map(|axis| lanes.get(axis).copied().unwrap_or(zero))
    }

    /// The library sees a 64-bit texel as two words.
    fn texel_packing(&mut self, call: &Call) -> Value {
        self.word(if call.ty.packing() == Packing::R64Uint { Packing::None } else { call.ty.packing() } as u32)
    }

    fn texture_load(&mut self, call: &mut Call) -> Values {
        let ((expression, wanted), layer) = (call.next(), call.next_if(call.declared.dimension.is_arrayed()));
        let (level, mut at) = (self.level(call), Values::new());
        for ((axis, &index), size) in (0..).zip(wanted).zip(self.size(call, level)) {
            at.push(self.clamp_to_texture(call, Indexed::TextureAxis(axis), (expression, index), size));
        }
        if let Some((expression, layer)) = layer {
            let layers = self.layers(call);
            at.push(self.clamp_to_texture(call, Indexed::TextureLayers, (expression, layer[0]), layers));
        }
        let (at, level, packing) =
            (self.padded(&at, Type::I32), level.unwrap_or(self.word(0)), self.texel_packing(call));
        let words = self.library(call, "load", &[&at, &[level, packing]], (Element::UInt, 4));
        if call.declared.channel() != Scalar::U64 {
            return words;
        }
        let [zero, one] = [0, 1].map(|value| self.builder.constant(Type::I64, value));
        smallvec![self.builder.reinterpret(&words[..2], Type::I64)[0], zero, zero, one]
    }

    /// A store, or one of wgpu's atomics. Outside the texture it does nothing, as WGSL says.
    fn texture_write(&mut self, function: Builtin, call: &mut Call) -> Values {
        let (coordinates, layer) = (call.next().1, call.next_if(call.declared.dimension.is_arrayed()));
        let wanted = coordinates.iter().chain(layer.map(|(_, layer)| &layer[0]));
        let at: Values = wanted.map(|&index| self.builder.resize(index, Type::I32, false)).collect();
        let texel = call.next().1;
        if function == TextureStore {
            let (at, words, packing) =
                (self.padded(&at, Type::I32), self.builder.reinterpret(texel, Type::I32), self.texel_packing(call));
            return self.library(call, "store", &[&at, &words[..4], &[packing]], (Element::Void, 1));
        }
        let (mut sizes, mut is_inside, mut index) = (self.size(call, None), self.builder.bool(true), self.word(0));
        sizes.push(self.layers(call));
        for (&along, size) in at.iter().zip(sizes).rev() {
            let is_below = self.builder.compare(Comparison::ULt, along, size);
            (is_inside, index) =
                (self.builder.binary(BinaryOp::And, is_inside, is_below), self.multiply_add(index, size, along));
        }
        let (label, scalar) = (self.builder.function.new_label(), call.declared.channel());
        let arms = [true, false].map(|is_taken| {
            self.builder.begin_block();
            if is_taken {
                let address = self.builder.offset(call.image, index, lane_type(scalar).bits() / 8);
                self.atomic_update(function, scalar, address, texel[0]);
            }
            self.builder.end_block(Jump::Break(label), &[])
        });
        self.builder.region(Op::If(label), &[is_inside], arms.into(), &[])
    }

    /// The functions that take a sampler. WGSL defines what they give for any coordinates, layer and level.
    fn sample(&mut self, function: Builtin, call: &mut Call, component: Option<&Values>) -> Values {
        let (mut sampler, coordinates) = (call.next().1[0], self.padded(call.next().1, Type::F32));
        let shape =
            self.word(if call.ty.is_cube() { CUBE_FACES } else { call.declared.dimension.coordinates().into() });
        let mut layer = self.word(0);
        if let Some((expression, given)) = call.next_if(call.declared.dimension.is_arrayed()) {
            let (given, layers) = (self.builder.resize(given[0], Type::I32, false), self.layers(call));
            let raised = if is_signed(self.shape_of(expression).scalar) {
                self.builder.binary(BinaryOp::SMax, given, layer)
            } else {
                given
            };
            let last = self.builder.binary_constant(BinaryOp::Sub, layers, 1);
            layer = self.builder.binary(BinaryOp::UMin, raised, last);
        }
        let [mut reference, mut level] = [self.builder.float(Type::F32, 0.0); 2];
        match function {
            TextureSampleCompareLevel | TextureGatherCompare => reference = call.next().1[0],
            TextureSampleLevel => {
                let (expression, given) = call.next();
                level = self.convert_lane(given[0], self.shape_of(expression).scalar, Scalar::F32);
            }
            TextureSampleGrad => {
                let [across, down] = [call.next().1, call.next().1].map(|gradient| self.padded(gradient, Type::F32));
                level = self.library(call, "level", &[&[shape], &coordinates, &across, &down], (Element::Float, 1))[0];
            }
            TextureSampleBaseClampToEdge => {
                sampler = self.builder.binary_constant(BinaryOp::And, sampler, (!SamplerBits::ADDRESSING).into())
            }
            _ => {}
        }
        let offset = self.padded(call.next_if(true).map_or(&[], |(_, offset)| offset), Type::I32);
        let (name, last) = match (function, component) {
            (TextureGather, Some(component)) => ("gather", self.builder.resize(component[0], Type::I32, false)),
            (TextureGather | TextureGatherCompare, _) => ("gather", self.word(0)),
            _ => ("sample", level),
        };
        self.library(
            call,
            name,
            &[&[sampler, shape], &coordinates, &[layer], &offset, &[reference, last]],
            (Element::UInt, 4),
        )
    }
}
