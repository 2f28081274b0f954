//! Textures, as OpenCL images. An image has one mip level and one sample. An operation that images lack, such as a
//! gather or a depth comparison, becomes `Op::Opaque`: the kernel can be inspected but not simulated.

use naga::{Expression, Handle, ImageClass, ImageDimension, ImageQuery, ScalarKind, StorageAccess, TypeInner};
use smallvec::smallvec;

use super::function::Lowerer;
use super::types;
use crate::builtins::{Access, BuiltinType, Element, ImageKind, Signature, emit_call};
use crate::ir::{BinaryOp, Comparison, Conversion, ImageProperty, Op, Type, Value, Values};

/// `CLK_NORMALIZED_COORDS_TRUE`, which all of WebGPU's samplers are.
const NORMALIZED_COORDINATES: u64 = 1;

pub fn image_type(dimension: ImageDimension, arrayed: bool, class: ImageClass) -> (ImageKind, Access) {
    let is_layered = arrayed || dimension == ImageDimension::Cube;
    let kind = match (dimension, is_layered, matches!(class, ImageClass::Depth { .. })) {
        (ImageDimension::D1, ..) => ImageKind::Image1d,
        (ImageDimension::D3, ..) => ImageKind::Image3d,
        (_, false, false) => ImageKind::Image2d,
        (_, false, true) => ImageKind::Image2dDepth,
        (_, true, false) => ImageKind::Image2dArray,
        (_, true, true) => ImageKind::Image2dArrayDepth,
    };
    let access = match class {
        ImageClass::Storage { access, .. } if access.contains(StorageAccess::LOAD | StorageAccess::STORE) => {
            Access::ReadWrite
        }
        ImageClass::Storage { access, .. } if access.contains(StorageAccess::STORE) => Access::WriteOnly,
        _ => Access::ReadOnly,
    };
    (kind, access)
}

pub fn handle(ty: &TypeInner) -> Option<crate::texture::Handle> {
    use crate::texture::*;
    let (dim, arrayed, class) = match *ty {
        TypeInner::Sampler { comparison } => return Some(Handle::Sampler { compares: comparison }),
        TypeInner::Image { dim, arrayed, class } => (dim, arrayed, class),
        _ => return None,
    };
    let dimension = match (dim, arrayed) {
        (ImageDimension::D1, _) => ViewDimension::D1,
        (ImageDimension::D2, false) => ViewDimension::D2,
        (ImageDimension::D2, true) => ViewDimension::D2Array,
        (ImageDimension::D3, _) => ViewDimension::D3,
        (ImageDimension::Cube, false) => ViewDimension::Cube,
        (ImageDimension::Cube, true) => ViewDimension::CubeArray,
    };
    let sampled = |multi, is_depth| {
        if multi { TextureClass::Multisampled { is_depth } } else { TextureClass::Sampled { is_depth } }
    };
    let (texel, class) = match class {
        ImageClass::Sampled { kind, multi } => (naga::Scalar { kind, width: 4 }, sampled(multi, false)),
        ImageClass::Depth { multi } => (naga::Scalar::F32, sampled(multi, true)),
        ImageClass::External => (naga::Scalar::F32, TextureClass::External),
        ImageClass::Storage { format, .. } => {
            (format.into(), TextureClass::Storage(TexelFormat::named(&format!("{format:?}").to_lowercase())?))
        }
    };
    Some(Handle::Texture(TextureType { dimension, texel: types::element(texel), class }))
}

struct Texture {
    address: Value,
    kind: ImageKind,
    access: Access,
    texel: naga::Scalar,
    is_cube: bool,
}

impl Texture {
    fn texel_type(&self) -> BuiltinType {
        let lanes = if self.kind.is_depth() { 1 } else { 4 };
        BuiltinType { lanes, ..BuiltinType::scalar(types::element(self.texel)) }
    }

    /// The signature of `read_imagef`, `write_imageui` and so on.
    fn signature(&self, verb: &str, parameters: &[BuiltinType], result: BuiltinType) -> Signature {
        let suffix = super::operator::by_kind(self.texel, ["f", "i", "ui"]);
        let image = BuiltinType::scalar(Element::Image(self.kind, self.access));
        Signature { name: format!("{verb}_image{suffix}"), parameters: [&[image], parameters].concat(), result }
    }
}

impl Lowerer<'_, '_> {
    pub fn texture_expression(&mut self, expression: &Expression) -> Option<Values> {
        match *expression {
            Expression::ImageQuery { image, query } => {
                let texture = self.texture(image)?;
                let mut extent = self.extent(&texture);
                let layers = extent.drain(usize::from(texture.kind.dimensions())..).collect();
                match query {
                    ImageQuery::Size { .. } => Some(extent),
                    ImageQuery::NumLayers => Some(layers).filter(|_| !texture.is_cube),
                    ImageQuery::NumLevels | ImageQuery::NumSamples => Some(smallvec![self.builder.int(Type::I32, 1)]),
                }
            }
            Expression::ImageLoad { image, coordinate, array_index, .. } => {
                let texture = self.texture(image)?;
                let position = [self.position(coordinate, array_index), self.extent(&texture)];
                let mut clamped = self.each_lane(&position, |this, [at, size, ..]| {
                    let last = this.builder.binary_constant(BinaryOp::Sub, size, 1);
                    this.builder.binary(BinaryOp::UMin, at, last)
                });
                let signature =
                    texture.signature("read", &[self.pad(&mut clamped, Element::Int)], texture.texel_type());
                Some(emit_call(&mut self.builder, &signature, &[&[texture.address], &clamped[..]].concat()))
            }
            Expression::ImageSample {
                image,
                sampler,
                coordinate,
                array_index,
                gather: None,
                offset: None,
                depth_ref: None,
                ..
            } => {
                let texture = self.texture(image).filter(|it| !it.is_cube && it.texel.kind == ScalarKind::Float)?;
                let mut position = self.position(coordinate, array_index);
                position
                    .iter_mut()
                    .for_each(|at| *at = self.builder.convert(Conversion::SignedToFloat, *at, Type::F32));
                let sampler = self.values(sampler)[0];
                let sampler = self.builder.binary_constant(BinaryOp::Or, sampler, NORMALIZED_COORDINATES);
                let parameters = [BuiltinType::scalar(Element::Sampler), self.pad(&mut position, Element::Float)];
                let signature = texture.signature("read", &parameters, texture.texel_type());
                Some(emit_call(&mut self.builder, &signature, &[&[texture.address, sampler], &position[..]].concat()))
            }
            _ => None,
        }
    }

    /// A store out of bounds does nothing.
    pub fn texture_store(
        &mut self,
        image: Handle<Expression>,
        coordinate: Handle<Expression>,
        layer: Option<Handle<Expression>>,
        texel: Handle<Expression>,
    ) {
        let Some(texture) = self.texture(image) else { return };
        let (mut position, texel) = (self.position(coordinate, layer), self.values(texel));
        let mut is_inside = self.builder.bool(true);
        for (&at, size) in position.iter().zip(self.extent(&texture)) {
            let is_below = self.builder.compare(Comparison::ULt, at, size);
            is_inside = self.builder.binary(BinaryOp::And, is_inside, is_below);
        }
        let parameters = [self.pad(&mut position, Element::Int), texture.texel_type()];
        let signature = texture.signature("write", &parameters, BuiltinType::scalar(Element::Void));
        self.builder.if_then(is_inside, |builder| {
            emit_call(builder, &signature, &[&[texture.address], &position[..], &texel[..]].concat());
        });
    }

    fn texture(&mut self, image: Handle<Expression>) -> Option<Texture> {
        let TypeInner::Image { dim, arrayed, class } = *self.type_of(image) else { return None };
        let (kind, access) = image_type(dim, arrayed, class);
        let texel = match class {
            ImageClass::Sampled { kind, .. } => naga::Scalar { kind, width: 4 },
            ImageClass::Storage { format, .. } => format.into(),
            ImageClass::Depth { .. } | ImageClass::External => naga::Scalar::F32,
        };
        Some(Texture { address: self.values(image)[0], kind, access, texel, is_cube: dim == ImageDimension::Cube })
    }

    /// The size along each axis, and then the number of layers of an array.
    fn extent(&mut self, texture: &Texture) -> Values {
        let axes = [ImageProperty::Width, ImageProperty::Height, ImageProperty::Depth];
        let axes = axes.into_iter().take(texture.kind.dimensions().into());
        let properties = axes.chain(texture.kind.is_array().then_some(ImageProperty::ArraySize));
        properties.map(|it| self.builder.value(Op::ImageProperty(it), &[texture.address], Type::I32)).collect()
    }

    fn position(&mut self, coordinate: Handle<Expression>, layer: Option<Handle<Expression>>) -> Values {
        std::iter::once(coordinate).chain(layer).flat_map(|part| self.values(part)).collect()
    }

    /// Pads three coordinates to four, as OpenCL takes them, and gives the type of the result.
    fn pad(&mut self, position: &mut Values, element: Element) -> BuiltinType {
        let zero = self.builder.constant(self.builder.ty(position[0]), 0);
        position.resize(position.len().next_power_of_two(), zero);
        BuiltinType { lanes: position.len() as u8, ..BuiltinType::scalar(element) }
    }
}
