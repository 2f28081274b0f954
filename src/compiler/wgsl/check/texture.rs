//! The texture functions. The texture's type decides the signature, in the notation of [`super::overloads`].

use super::Checker;
use super::overloads::{Family, describe};
use crate::source::Span;
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::tree::{ExprId, Phase};
use crate::wgsl::types::{Scalar, Texture, TextureClass, Type, TypeId};
use crate::wgsl::words::{Access, Dimension};

/// The signatures after the texture and any sampler, with a gather's component put first. `None` if `builtin` does not
/// apply to such a texture.
fn signatures(builtin: Builtin, texture: Texture) -> Option<String> {
    use TextureClass::*;
    let Texture { dimension, class } = texture;
    let sized = |letter: char, size: u8| if size == 1 { letter.into() } else { format!("{letter}{size}") };
    let (size, is_cube) = (dimension.coordinates(), dimension >= Dimension::Cube);
    let layer = if dimension.is_arrayed() { " k" } else { "" };
    let (place, point) = (sized('k', size) + layer, sized('f', size) + layer);
    let channel = match texture.channel() {
        Scalar::I32 => 'i',
        Scalar::U32 => 'u',
        Scalar::U64 => 'U',
        _ => 'f',
    };
    let texel = sized(channel, if matches!(class, Depth | DepthMultisampled) { 1 } else { 4 });
    let (has_levels, is_float) = (matches!(class, Sampled(_) | Depth), class == Sampled(Scalar::F32));
    let can_gather = has_levels && !matches!(dimension, Dimension::D1 | Dimension::D3);
    let extent = sized('u', if is_cube { 2 } else { size });
    let (parameters, result) = match (builtin, class) {
        (TextureDimensions, _) if has_levels => return Some(format!("{extent}|k {extent}")),
        (TextureDimensions, _) => return Some(extent),
        (TextureNumLayers, _) if dimension.is_arrayed() => return Some("u".into()),
        (TextureNumLevels, Sampled(_) | Depth) | (TextureNumSamples, Multisampled(_) | DepthMultisampled) => {
            return Some("u".into());
        }
        (TextureLoad, Storage(_, Access::Write)) | (TextureStore, Storage(_, Access::Read)) => return None,
        (TextureLoad, Storage(..) | External) => return Some(format!("{place} {texel}")),
        (TextureLoad, _) if !is_cube => return Some(format!("{place} k {texel}")),
        (TextureStore, Storage(..)) => return Some(format!("{place} {texel} -")),
        (_, Storage(_, Access::Atomic)) if builtin.is_wgpu() && channel != 'f' => {
            return Some(format!("{place} {channel} -"));
        }
        (TextureSampleBaseClampToEdge, _) if class == External || (is_float && dimension == Dimension::D2) => {
            return Some("f2 f4".into());
        }
        (TextureSample, _) if is_float || class == Depth => (point, texel),
        (TextureSampleLevel, Depth) => (point + " k", texel),
        (TextureSampleLevel, _) if is_float => (point + " f", texel),
        (TextureSampleBias, _) if is_float && size > 1 => (point + " f", texel),
        (TextureSampleGrad, _) if is_float && size > 1 => (format!("{point} f{size} f{size}"), texel),
        (TextureSampleCompare | TextureSampleCompareLevel, Depth) => (point + " f", texel),
        (TextureGatherCompare, Depth) => (point + " f", "f4".into()),
        (TextureGather, Depth) => (point, "f4".into()),
        (TextureGather, _) if can_gather => (format!("k {point}"), texel),
        _ => return None,
    };
    let with_offset = if is_cube || size == 1 { String::new() } else { format!("|{parameters} i{size} {result}") };
    Some(format!("{parameters} {result}{with_offset}"))
}

impl Checker<'_> {
    pub(super) fn texture_call(&mut self, builtin: Builtin, arguments: &mut [ExprId], span: Span) -> Option<TypeId> {
        let texture_at = |index: usize| match self.get(self.type_of(*arguments.get(index)?)) {
            Type::Texture(texture) => Some((index, texture)),
            _ => None,
        };
        let Some((at, texture)) = texture_at(0).or(texture_at(1).filter(|_| builtin == TextureGather)) else {
            return self.mismatch(builtin, arguments, "a texture first", span);
        };
        let name = self.name(self.type_of(arguments[at]));
        let Some(signatures) = signatures(builtin, texture) else {
            return self.fail(span, &format!("{} does not apply to {name}", builtin.name()));
        };
        let compares = matches!(builtin, TextureSampleCompare | TextureSampleCompareLevel | TextureGatherCompare);
        let sampler = builtin.samples().then(|| self.id(Type::Sampler { compares }));
        let components = usize::from(builtin == TextureGather && texture.class != TextureClass::Depth);
        let handles = components..components + 1 + usize::from(sampler.is_some());
        let has_handles =
            at == components && sampler.is_none_or(|it| arguments.get(at + 1).map(|&id| self.type_of(id)) == Some(it));
        let others: Vec<_> = (0..arguments.len()).filter(|index| !handles.contains(index)).collect();
        let values: Vec<_> = others.iter().map(|&index| arguments[index]).collect();
        let Some(types) = self.best_fit(Family::Float, &signatures, &values, false).filter(|_| has_handles) else {
            let form = |signature| {
                let mut parameters = describe(signature);
                parameters.insert(components, sampler.map_or(name.clone(), |it| format!("{name}, {}", self.name(it))));
                format!("({})", parameters.join(", "))
            };
            let forms: Vec<_> = signatures.split('|').map(form).collect();
            return self.mismatch(builtin, arguments, &forms.join(" or "), span);
        };
        for (&index, &ty) in others.iter().zip(&types) {
            arguments[index] = self.convert(arguments[index], ty)?;
            if index < components {
                self.known_by(arguments[index], Phase::Const, "the component")?;
            } else if sampler.is_some() && matches!(self.get(ty), Type::Vector(Scalar::I32, _)) {
                self.known_by(arguments[index], Phase::Const, "the offset")?;
            }
        }
        types.last().copied()
    }
}
