//! What a report says of a WGSL shader alone: its bindings and overrides, what it needs of the device, and all in WGSL's
//! own terms.

mod needs;

use serde::Serialize;

use self::needs::{Need, NeedKind};
use super::{Advice, AdviceKind, EmbeddedShader, KernelReport, Report};
use crate::compiler::diagnostic::{Place, Severity};
use crate::compiler::source::SourceMap;
use crate::compiler::wgsl::pipeline::Pipeline;
use crate::compiler::wgsl::tree::{EntryPoint, Module, OverrideId, Variable, VariableId};
use crate::compiler::wgsl::types::{Texture, TextureClass, Type};
use crate::compiler::wgsl::value::Value;
use crate::compiler::wgsl::words::AddressSpace;
use crate::compiler::{Compilation, Language};
use clscope_base::sort::sort_by_key;

/// Each kernel lists the bindings and overrides that it does not use, unless that makes more rows than this in a report.
const MAX_ROWS: usize = 1 << 16;
/// How many names a piece of advice lists.
const MAX_LISTED: usize = 6;

/// What a WebGPU program must know to make a pipeline of one entry point.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ShaderInterface {
    /// Used or not, in order of group and binding. A `var<immediate>` is last.
    bindings: Vec<ShaderBinding>,
    overrides: Vec<DeclaredOverride>,
    /// What it needs beyond WebGPU's defaults.
    needs: Vec<Need>,
    /// JavaScript that asks an adapter for a device with the features and limits in `needs`.
    request_device: String,
    /// Whether the shader builds only with `-wgpu-extensions`, so that Chrome refuses it on any device.
    needs_wgpu: bool,
}

/// A variable that the host supplies.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase")]
struct ShaderBinding {
    name: String,
    /// Absent for a `var<immediate>`, as `binding` is.
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    binding: Option<u32>,
    /// `handle` is that of textures and samplers.
    #[cfg_attr(feature = "typescript", ts(type = r#""uniform" | "storage" | "handle" | "immediate""#))]
    address_space: &'static str,
    #[cfg_attr(feature = "typescript", ts(type = r#""read" | "write" | "read_write" | "atomic""#))]
    access: &'static str,
    r#type: String,
    /// The fewest bytes that its buffer may have, counting one element of a run-time array. Absent for a handle.
    #[serde(skip_serializing_if = "Option::is_none")]
    min_size: Option<u32>,
    /// Whether this entry point uses it. If not, `layout: "auto"` has no entry for it.
    used: bool,
    /// Its index in `args` and `argLayouts`, if it is used.
    #[serde(skip_serializing_if = "Option::is_none")]
    argument: Option<usize>,
    position: Option<Place>,
}

/// An `override` declaration.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
struct DeclaredOverride {
    name: String,
    /// If it has an `@id`, that is its key in a pipeline's `constants`.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u16>,
    r#type: String,
    /// The value that the report assumes, with 0 and 1 for a `bool`. Absent if this entry point does not use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f64>,
    /// Whether `-D` gave its value.
    given: bool,
    position: Option<Place>,
}

/// A checked shader, and what its entry points share.
struct Shader<'a> {
    module: &'a Module,
    sources: &'a SourceMap,
    /// By override, what `-D` gave.
    given: Vec<Option<Value>>,
    /// The variables that the host supplies, in the order of [`ShaderInterface::bindings`].
    resources: Vec<VariableId>,
    /// Those that no function names.
    never_used: Vec<VariableId>,
    lists_unused: bool,
}

pub(super) fn complete(compilation: &Compilation, report: &mut Report) {
    if compilation.language != Language::Wgsl {
        return;
    }
    report.shaders = EmbeddedShader::all_of(compilation);
    let Some(module) = &compilation.checked else { return };
    let shader = Shader::new(module, compilation, report.kernels.len());
    let entries: rustc_hash::FxHashMap<&str, &EntryPoint> =
        module.entry_points.iter().map(|entry| (module[entry.function].name.as_str(), entry)).collect();
    for kernel in &mut report.kernels {
        // The checker has proved the barriers uniform, unless wgpu's laxer rules let the shader pass.
        kernel.advice.retain(|advice| advice.kind != AdviceKind::DivergentBarrier || module.needs_wgpu);
        kernel.reword(Language::Wgsl);
        if let Some(entry) = entries.get(kernel.name.as_str())
            && let Ok(pipeline) = module.specialize(entry, &shader.given)
        {
            let interface = shader.interface(entry, &pipeline, kernel);
            shader.advise(&interface, kernel);
            kernel.shader = serde_json::to_value(interface).ok();
        }
    }
}

fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().saturating_sub(MAX_LISTED);
    let shown = names.take(MAX_LISTED).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

impl<'a> Shader<'a> {
    fn new(module: &'a Module, compilation: &'a Compilation, kernels: usize) -> Self {
        let values: rustc_hash::FxHashMap<&str, f64> =
            compilation.overrides.iter().map(|(key, value)| (key.as_str(), *value)).collect();
        let given = module.overrides.iter().zip(0..).map(|(declared, id)| {
            let key = declared.id.map_or_else(|| declared.name.clone(), |id| id.to_string());
            module.override_value(OverrideId(id), *values.get(key.as_str())?)
        });
        let is_resource =
            |id: &VariableId| module[*id].binding.is_some() || module[*id].space == AddressSpace::Immediate;
        let mut resources: Vec<_> = (0..module.variables.len() as u32).map(VariableId).filter(is_resource).collect();
        sort_by_key(&mut resources, |&id| module[id].binding.unwrap_or((u32::MAX, 0)));
        let mut is_named = vec![false; module.variables.len()];
        module.functions.iter().flat_map(|function| &function.variables).for_each(|id| is_named[id.0 as usize] = true);
        Self {
            module,
            sources: &compilation.sources,
            given: given.collect(),
            never_used: resources.iter().copied().filter(|id| !is_named[id.0 as usize]).collect(),
            lists_unused: kernels * (resources.len() + module.overrides.len()) <= MAX_ROWS,
            resources,
        }
    }

    fn interface(&self, entry: &EntryPoint, pipeline: &Pipeline, kernel: &KernelReport) -> ShaderInterface {
        let (module, used) = (self.module, self.module.reach(entry.function).variables);
        let arguments: rustc_hash::FxHashMap<&str, usize> = kernel
            .declaration
            .arguments
            .iter()
            .zip(0..)
            .map(|(argument, index)| (argument.name.as_str(), index))
            .collect();
        let bindings = self.resources.iter().map(|&id| (&module[id], used.binary_search(&id).is_ok()));
        let bindings = bindings.filter(|(_, used)| *used || self.lists_unused).map(|(variable, used)| ShaderBinding {
            argument: arguments.get(variable.name.as_str()).copied(),
            ..self.binding(variable, used)
        });
        let overrides = module.overrides.iter().zip(&pipeline.overrides).zip(&self.given);
        let overrides = overrides.filter(|((_, value), _)| value.is_some() || self.lists_unused);
        let overrides = overrides.map(|((declared, value), given)| DeclaredOverride {
            name: declared.name.clone(),
            id: declared.id,
            r#type: module.type_name(declared.ty),
            value: value.as_ref().map(Value::float),
            given: given.is_some(),
            position: Place::of(declared.span, self.sources),
        });
        let needs = needs::of(module, entry, pipeline, &used, self.sources);
        ShaderInterface {
            bindings: bindings.collect(),
            overrides: overrides.collect(),
            request_device: needs::request_device(&needs),
            needs,
            needs_wgpu: module.needs_wgpu,
        }
    }

    fn binding(&self, variable: &Variable, used: bool) -> ShaderBinding {
        let access = match self.module.types[variable.ty] {
            Type::Texture(Texture { class: TextureClass::Storage(_, access), .. }) => access,
            _ => variable.access,
        };
        ShaderBinding {
            name: variable.name.clone(),
            group: variable.binding.map(|(group, _)| group),
            binding: variable.binding.map(|(_, binding)| binding),
            address_space: variable.space.name(),
            access: access.name(),
            r#type: self.module.type_name(variable.ty),
            min_size: (variable.space != AddressSpace::Handle).then(|| self.module.types.size(variable.ty)),
            used,
            argument: None,
            position: Place::of(variable.span, self.sources),
        }
    }

    fn advise(&self, interface: &ShaderInterface, kernel: &mut KernelReport) {
        let mut say = |kind, severity, message, position: Option<Place>| {
            kernel.advice.push(Advice { kind, severity, message, position, related: Vec::new() });
        };
        let of_kind =
            |kinds: &[NeedKind]| interface.needs.iter().filter(|need| kinds.contains(&need.kind)).collect::<Vec<_>>();
        for need in of_kind(&[NeedKind::Unavailable]) {
            let message = format!("no WebGPU device has {}", need.reason);
            say(AdviceKind::DeviceRequest, Severity::Warning, message, need.position.clone());
        }
        if let requested @ [first, ..] = &of_kind(&[NeedKind::Feature, NeedKind::Limit])[..] {
            let spell =
                |need: &&Need| need.value.map_or(format!("`{}`", need.name), |it| format!("`{}: {it}`", need.name));
            let message = format!("`requestDevice` must ask for {}", listed(requested.iter().map(spell)));
            say(AdviceKind::DeviceRequest, Severity::Note, message, first.position.clone());
        }
        if let Some(&first) = self.never_used.first() {
            let names = listed(self.never_used.iter().map(|&id| format!("'{}'", self.module[id].name)));
            let message = format!(
                "no function uses {names}; with `layout: \"auto\"`, a bind group that has an unused binding is an error"
            );
            say(AdviceKind::UnusedBinding, Severity::Note, message, Place::of(self.module[first].span, self.sources));
        }
    }
}
