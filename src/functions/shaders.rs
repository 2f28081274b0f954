//! The shaders of one kernel, each of which serves any launch.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::link::Linked;
use crate::compiler::Compilation;
use crate::compiler::builtins::Access;
use crate::compiler::diagnostic::{Diagnostic, Place};
use crate::compiler::ir::{Module, PrintfArgument};
use crate::compiler::kernel::{Argument, ArgumentKind};
use crate::compiler::wgsl_out::{
    self, ArgumentFacts, BindingAccess, Capabilities, Integers, Magnitude, MemoryFacts, Resource, Shader,
    Specialization, SubGroupSupport,
};
use crate::device::{KernelModel, Overrides, Profile};
use crate::emit::capabilities;

/// More local memory than any adapter has.
const ANY_LOCAL_MEMORY: u32 = 1 << 20;

/// A shader, with what `emit` leaves out of its description.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FunctionShader {
    pub shader: Shader,
    /// The calls that the records of the `printf` binding name.
    pub prints: Vec<PrintCall>,
    /// Present for WGSL that is not translated.
    pub as_written: Option<AsWritten>,
}

/// The rest of the interface of a WGSL kernel.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct AsWritten {
    /// The bindings that are no buffers: textures, samplers, and the uniform that stands for `var<immediate>`.
    pub others: Vec<OtherBinding>,
    /// The pipeline constants that `-D` set.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number>"))]
    pub constants: BTreeMap<String, f64>,
    /// The text for a launch of several dispatches. Its uniform, at `splitBinding` of group 0, has three vectors of four
    /// words: the first group, the first invocation, and the groups of the launch.
    pub split: Option<String>,
    pub split_binding: u32,
}

/// Where a WGSL kernel binds an argument that is no buffer.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct OtherBinding {
    pub argument: usize,
    pub group: u32,
    pub binding: u32,
    pub written: bool,
}

/// One call of `printf`. A fatal one, such as a false `assert`, fails the launch at its `place`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PrintCall {
    pub format: String,
    pub operands: Vec<PrintOperand>,
    pub is_fatal: bool,
    pub place: Option<Place>,
}

/// A string literal, or the lanes of a number. A lane takes one word of the record, or two if it has 64 bits.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum PrintOperand {
    Text(String),
    Lanes { bits: u32, count: u8 },
}

impl FunctionShader {
    pub(super) fn writes(&self) -> bool {
        self.shader.bindings.entries.iter().any(|entry| {
            entry.access == BindingAccess::Storage
                && matches!(entry.resource, Resource::Buffer { .. } | Resource::Packed { .. })
        })
    }
}

pub(super) struct Translator<'a> {
    compilation: &'a Compilation,
    linked: &'a Linked,
    capabilities: Capabilities,
}

impl<'a> Translator<'a> {
    pub fn new(
        compilation: &'a Compilation,
        (module, index): (&Module, usize),
        linked: &'a Linked,
        profile: &Arc<Profile>,
    ) -> Result<Self, Diagnostic> {
        let kernel = &module.kernels[index];
        let overrides = Overrides { language: Some(compilation.language), ..Overrides::default() };
        let model = KernelModel::new(profile, module, index, &overrides)
            .map_err(|why| Diagnostic::error(kernel.span, why.to_string()))?;
        let of_device = capabilities(&model);
        // Only a probe can tell which work-items share one of an adapter's sub-groups.
        let capabilities = Capabilities {
            sub_group_size: kernel.warp_size().unwrap_or(of_device.sub_group_size),
            sub_groups: SubGroupSupport::Emulated,
            ..of_device
        };
        Ok(Self { compilation, linked, capabilities })
    }

    /// For arguments that each have a buffer to themselves.
    pub fn apart(&self, warnings: &mut Vec<Diagnostic>) -> Result<FunctionShader, Diagnostic> {
        let translated = self.translate(None)?;
        warnings.extend(translated.shader.warnings.iter().cloned());
        let (needed, usual) = (translated.shader.bindings.workgroup_bytes, self.capabilities.local_memory);
        if needed > usual {
            let message =
                format!("this kernel needs {needed} bytes of local memory, and a device has {usual} by default");
            let warning = Diagnostic::warning(self.linked.module.kernels[0].span, message);
            warnings.push(warning.with_hint("request the device with a higher `maxComputeWorkgroupStorageSize`"));
        }
        Ok(translated)
    }

    /// For buffers that all lie in one. `None` if no two may overlap, or if WebGPU cannot express the kernel then.
    pub fn overlapping(&self) -> Option<FunctionShader> {
        let is_buffer = |&index: &usize| self.linked.parameters[index].kind == "buffer";
        let buffers: Vec<usize> = (0..self.linked.parameters.len()).filter(is_buffer).collect();
        let unrestricted = buffers.iter().filter(|&&index| !self.arguments()[index].qualifiers.is_restrict);
        (unrestricted.count() > 1).then(|| self.translate(Some(buffers[0])).ok()).flatten()
    }

    /// The kernel as written, and its translation if it needs a feature. Textures cannot serve a translation.
    pub fn of_wgsl(
        &self,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(FunctionShader, Option<FunctionShader>), Diagnostic> {
        let handle = self.arguments().iter().find(|it| it.binding.is_some_and(|binding| binding.handle.is_some()));
        match (self.compilation.web_text.needs_wgpu, handle) {
            (true, None) => Ok((self.apart(warnings)?, None)),
            (true, Some(Argument { span, .. })) => {
                Err(Diagnostic::error(*span, "a shader with wgpu's extensions can take only buffers"))
            }
            (false, _) => {
                let written = self.as_written()?;
                let needs_feature = !written.shader.bindings.features.is_empty();
                Ok((written, (needs_feature && handle.is_none()).then(|| self.translate(None).ok()).flatten()))
            }
        }
    }

    fn arguments(&self) -> &[Argument] {
        &self.linked.module.kernels[0].arguments
    }

    /// With `first_buffer`, every buffer lies somewhere in the GPU buffer of that one.
    fn translate(&self, first_buffer: Option<usize>) -> Result<FunctionShader, Diagnostic> {
        let arguments = self.linked.parameters.iter().enumerate().map(|(index, parameter)| match parameter.kind {
            "buffer" => ArgumentFacts::Memory(MemoryFacts {
                shares_with: first_buffer.filter(|&first| first != index),
                has_offset: first_buffer.is_some(),
                part_granule: Some(parameter.granule),
                ..MemoryFacts::default()
            }),
            _ => ArgumentFacts::Unknown,
        });
        let specialization = Specialization {
            arguments: arguments.collect(),
            zero_offset: false,
            split: true,
            may_be_large: true,
            integers: Integers { ids: [Magnitude::Int; 3], ..Integers::default() },
            ..Specialization::default()
        };
        // Local variables are merged to fit the usual limit where they can be. The caller's device may have a higher one.
        let within = |local_memory| {
            wgsl_out::translate(
                &self.linked.module,
                0,
                &specialization,
                &Capabilities { local_memory, ..self.capabilities },
            )
        };
        let shader = within(self.capabilities.local_memory).or_else(|_| within(ANY_LOCAL_MEMORY))?;
        Ok(FunctionShader { prints: self.prints(&shader), shader, as_written: None })
    }

    fn prints(&self, shader: &Shader) -> Vec<PrintCall> {
        let text =
            |bytes: &[u8]| String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)).into();
        let operand = |argument: &PrintfArgument| match argument {
            PrintfArgument::Text(bytes) => PrintOperand::Text(text(bytes)),
            &PrintfArgument::Lanes { ty, count } => PrintOperand::Lanes { bits: ty.bits(), count },
        };
        let calls = shader.printf_calls.iter().map(|(call, span)| PrintCall {
            format: text(&call.format),
            operands: call.arguments.iter().map(operand).collect(),
            is_fatal: call.is_fatal,
            place: Place::of(self.compilation.sources.origin(*span), &self.compilation.sources),
        });
        calls.collect()
    }

    fn as_written(&self) -> Result<FunctionShader, Diagnostic> {
        let Compilation { web_text, overrides, .. } = self.compilation;
        let declared =
            wgsl_out::emit(self.compilation, &self.linked.module, 0, &Specialization::default(), &self.capabilities)?;
        let shader = Shader { wgsl: web_text.of(self.compilation.wgsl()), ..declared };
        let place = |it: &Argument| it.binding.map_or([0, web_text.immediate_binding], |at| [at.group, at.binding]);
        let others =
            self.arguments().iter().enumerate().filter(|(_, it)| !matches!(it.kind, ArgumentKind::Pointer { .. }));
        let others = others.map(|(argument, it)| {
            let [group, binding] = place(it);
            let written = matches!(it.kind, ArgumentKind::Image { access, .. } if access != Access::ReadOnly);
            OtherBinding { argument, group, binding, written }
        });
        let is_free = |&binding: &u32| self.arguments().iter().all(|it| place(it) != [0, binding]);
        let split_binding = (0..).find(is_free).unwrap_or_default();
        let as_written = AsWritten {
            others: others.collect(),
            constants: overrides.iter().cloned().collect(),
            split: wgsl_out::split_wgsl(&shader.wgsl, &shader.entry_point, split_binding),
            split_binding,
        };
        Ok(FunctionShader { shader, prints: Vec::new(), as_written: Some(as_written) })
    }
}
