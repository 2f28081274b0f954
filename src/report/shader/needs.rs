//! What an entry point needs beyond a default WebGPU device. The rules are the WebGPU specification's: "Limits", "exceeds
//! the binding slot limits", `createComputePipeline` and "Texture Format Capabilities".

use serde::Serialize;

use crate::compiler::diagnostic::Place;
use crate::compiler::source::{SourceMap, Span};
use crate::compiler::wgsl::pipeline::Pipeline;
use crate::compiler::wgsl::tree::{EntryPoint, Module, Variable, VariableId};
use crate::compiler::wgsl::types::{Texture, TextureClass, Type};
use crate::compiler::wgsl::words::{Access, AddressSpace, Extension, TexelFormat};

/// Something that a default WebGPU device may lack.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ShaderNeed", optional_fields))]
pub struct Need {
    pub kind: NeedKind,
    /// As WebGPU spells it.
    pub name: String,
    /// For a limit, the least that will do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<u64>,
    /// For a limit, what a device has unless it asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<u64>,
    /// What in the shader needs it.
    pub reason: String,
    pub position: Option<Place>,
}

/// A `feature` or a `limit` is asked of the adapter. A `language-feature` cannot be: the browser lists those that it has in
/// `navigator.gpu.wgslLanguageFeatures`. No device has what is `unavailable`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ShaderNeedKind"))]
#[serde(rename_all = "kebab-case")]
pub enum NeedKind {
    Feature,
    Limit,
    LanguageFeature,
    Unavailable,
}

/// The limits on how many bindings of each kind a stage has, in the order of [`slots`].
const SLOT_LIMITS: [(&str, u64, &str); 5] = [
    ("maxStorageBuffersPerShaderStage", 8, "storage buffers"),
    ("maxUniformBuffersPerShaderStage", 12, "uniform buffers"),
    ("maxSampledTexturesPerShaderStage", 16, "sampled textures"),
    ("maxSamplersPerShaderStage", 16, "samplers"),
    ("maxStorageTexturesPerShaderStage", 4, "storage textures"),
];

fn slots(space: AddressSpace, ty: Type) -> [u64; 5] {
    match (space, ty) {
        (AddressSpace::Storage, _) => [1, 0, 0, 0, 0],
        (AddressSpace::Uniform, _) => [0, 1, 0, 0, 0],
        (_, Type::Texture(Texture { class: TextureClass::External, .. })) => [0, 1, 4, 1, 0],
        (_, Type::Texture(Texture { class: TextureClass::Storage(..), .. })) => [0, 0, 0, 0, 1],
        (_, Type::Texture(_)) => [0, 0, 1, 0, 0],
        (_, Type::Sampler { .. }) => [0, 0, 0, 1, 0],
        _ => [0; 5],
    }
}

/// The feature that a storage texture needs, if any. `Err` if none would do.
fn storage_feature(format: TexelFormat, access: Access) -> Result<Option<&'static str>, ()> {
    use TexelFormat::*;
    match (format, access) {
        (R64Uint, _) | (_, Access::Atomic) | (Bgra8Unorm, Access::Read) => Err(()),
        (R32Uint | R32Sint | R32Float, _) => Ok(None),
        (
            R8Unorm | R8Uint | R8Sint | Rgba8Unorm | Rgba8Uint | Rgba8Sint | R16Uint | R16Sint | R16Float | Rgba16Uint
            | Rgba16Sint | Rgba16Float | Rgba32Uint | Rgba32Sint | Rgba32Float,
            Access::ReadWrite,
        ) => Ok(Some("texture-formats-tier2")),
        (_, Access::ReadWrite) => Err(()),
        (Bgra8Unorm, _) => Ok(Some("bgra8unorm-storage")),
        _ => Ok((format > R64Uint).then_some("texture-formats-tier1")),
    }
}

struct Needs<'a> {
    sources: &'a SourceMap,
    found: Vec<Need>,
}

impl Needs<'_> {
    /// Of two with one name, the greater stays.
    fn add(&mut self, kind: NeedKind, name: &str, amounts: Option<(u64, u64)>, span: Span, reason: String) {
        let (value, default) = amounts.unzip();
        let need =
            Need { kind, name: name.to_owned(), value, default, reason, position: Place::of(span, self.sources) };
        match self.found.iter_mut().find(|earlier| earlier.name == name) {
            Some(earlier) if earlier.value < value => *earlier = need,
            Some(_) => {}
            None => self.found.push(need),
        }
    }

    fn limit(&mut self, name: &str, default: u64, value: u64, span: Span, reason: &dyn Fn() -> String) {
        if value > default {
            self.add(NeedKind::Limit, name, Some((value, default)), span, reason());
        }
    }

    fn resource(&mut self, module: &Module, &Variable { ref name, span, ty, space, binding, .. }: &Variable) {
        if let Some((group, binding)) = binding {
            self.limit("maxBindGroups", 4, u64::from(group) + 1, span, &|| format!("`@group({group})`"));
            self.limit("maxBindingsPerBindGroup", 1000, u64::from(binding) + 1, span, &|| {
                format!("`@binding({binding})`")
            });
        }
        let (size, reason) = (u64::from(module.types.size(ty)), || format!("the size of '{name}'"));
        match space {
            AddressSpace::Uniform => self.limit("maxUniformBufferBindingSize", 64 << 10, size, span, &reason),
            AddressSpace::Storage => self.limit("maxStorageBufferBindingSize", 128 << 20, size, span, &reason),
            AddressSpace::Immediate => self.limit("maxImmediateSize", 64, size.next_multiple_of(4), span, &reason),
            _ => {}
        }
        if binding.is_some() {
            self.limit("maxBufferSize", 256 << 20, size, span, &reason);
        }
        if let Type::Texture(Texture { class: TextureClass::Storage(format, access), .. }) = module.types[ty] {
            let reason = format!("storage textures of `{}` with `{}` access", format.name(), access.name());
            match storage_feature(format, access) {
                Ok(None) => {}
                Ok(Some(feature)) => self.add(NeedKind::Feature, feature, None, span, reason),
                Err(()) => self.add(NeedKind::Unavailable, format.name(), None, span, reason),
            }
        }
    }
}

/// `used` are the variables that `entry` uses.
pub fn of(
    module: &Module,
    entry: &EntryPoint,
    pipeline: &Pipeline,
    used: &[VariableId],
    sources: &SourceMap,
) -> Vec<Need> {
    let mut needs = Needs { sources, found: Vec::new() };
    // The whole module is refused without these, whichever entry point is wanted.
    for &(extension, span) in &module.enables {
        let feature =
            if extension == Extension::F16 { "shader-f16".to_owned() } else { extension.name().replace('_', "-") };
        needs.add(NeedKind::Feature, &feature, None, span, format!("`enable {}`", extension.name()));
    }

    let (size, span) = (pipeline.workgroup_size.map(u64::from), module[entry.function].span);
    let attribute = || format!("`@workgroup_size({}, {}, {})`", size[0], size[1], size[2]);
    let invocations = size.iter().fold(1, |product: u64, &side| product.saturating_mul(side));
    needs.limit("maxComputeInvocationsPerWorkgroup", 256, invocations, span, &attribute);
    for ((axis, default), side) in [("X", 256), ("Y", 256), ("Z", 64)].into_iter().zip(size) {
        needs.limit(&format!("maxComputeWorkgroupSize{axis}"), default, side, span, &attribute);
    }

    let variables = || used.iter().map(|&id| &module[id]);
    let shared = || variables().filter(|variable| variable.space == AddressSpace::Workgroup);
    let bytes = |variable: &Variable| u64::from(pipeline.size(module, variable.ty)).next_multiple_of(16);
    let largest = shared().max_by_key(|variable| bytes(variable)).map_or(span, |variable| variable.span);
    let reason = || "the `var<workgroup>`s, each rounded up to 16 bytes".to_owned();
    needs.limit("maxComputeWorkgroupStorageSize", 16 << 10, shared().map(bytes).sum(), largest, &reason);

    for (kind, (name, default, what)) in SLOT_LIMITS.into_iter().enumerate() {
        let count: u64 = variables().map(|variable| slots(variable.space, module.types[variable.ty])[kind]).sum();
        needs.limit(name, default, count, span, &|| format!("{count} {what}"));
    }
    variables().for_each(|variable| needs.resource(module, variable));

    for (features, reason) in [(&module.requires, "`requires`"), (&module.features, "its use")] {
        for &(feature, span) in features {
            needs.add(NeedKind::LanguageFeature, feature.name(), None, span, reason.to_owned());
        }
    }
    needs.found
}

pub fn request_device(needs: &[Need]) -> String {
    let of_kind = |kind| needs.iter().filter(move |need| need.kind == kind);
    let features: Vec<String> = of_kind(NeedKind::Feature).map(|need| format!("\"{}\"", need.name)).collect();
    let limit = |need: &Need| format!("    {}: {},\n", need.name, need.value.unwrap_or_default());
    let limits: String = of_kind(NeedKind::Limit).map(limit).collect();
    let mut options = String::new();
    if !features.is_empty() {
        options += &format!("  requiredFeatures: [{}],\n", features.join(", "));
    }
    if !limits.is_empty() {
        options += &format!("  requiredLimits: {{\n{limits}  }},\n");
    }
    let argument = if options.is_empty() { options } else { format!("{{\n{options}}}") };
    format!("const device = await adapter.requestDevice({argument});")
}
