//! Turns a dispatch into a pipeline: OpenCL C is translated for that launch, and WGSL is taken as written.

use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

use rustc_hash::FxHashMap;
use wgpu::BufferBindingType;

use super::Gpu;
use super::checked::{Checked, Scope};
use super::memory::create_buffer;
use super::objects::{PipelineObjects, Slot, create_pipeline};
use crate::backend::{ArgumentValue, Dispatch, Failure, FailureKind};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::ir::AddressSpace;
use crate::compiler::kernel::{Argument, ArgumentKind};
use crate::compiler::source::Span;
use crate::compiler::wgsl_out::{
    ArgumentFacts, BindingAccess, Capabilities, Entry, MemoryFacts, Resource, Shader, Specialization, translate,
};
use crate::compiler::{Compilation, Language};

/// Past this many pipelines the cache starts again, which only a sweep over hundreds of local sizes would cause.
const MAX_PIPELINES: usize = 512;

pub struct Pipeline {
    /// Never reused.
    pub id: u64,
    pub objects: PipelineObjects,
    /// For WGSL as written, one for each argument. Otherwise one for each of the shader's entries.
    pub slots: Vec<Slot>,
    /// Absent for WGSL as written.
    pub shader: Option<Shader>,
    pub constants: Option<wgpu::Buffer>,
    pub printf: Option<wgpu::Buffer>,
}

impl Pipeline {
    pub fn printf_text(&self, buffer: &[u8]) -> String {
        self.shader.as_ref().map(|shader| shader.printf_text(buffer)).unwrap_or_default()
    }
}

/// On the web wgpu leaves a dropped buffer to JavaScript's collector, which does not see GPU memory.
impl Drop for Pipeline {
    fn drop(&mut self) {
        self.constants.iter().chain(&self.printf).for_each(wgpu::Buffer::destroy);
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    /// An address, which the entry's `Weak` keeps from being reused.
    compilation: usize,
    kernel: usize,
    specialization: Specialization,
    sub_group_size: u32,
}

pub struct Pipelines {
    native_sub_group_size: Option<u32>,
    cache: FxHashMap<Key, (Weak<Compilation>, Checked<Arc<Pipeline>>)>,
    last_id: u64,
}

impl Pipelines {
    pub fn new(native_sub_group_size: Option<u32>) -> Self {
        Self { native_sub_group_size, cache: FxHashMap::default(), last_id: 0 }
    }

    /// The dispatch's pipeline, once WebGPU has accepted it.
    pub fn poll(
        &mut self,
        gpu: &Gpu,
        dispatch: &Dispatch,
        context: &mut Context,
    ) -> Poll<Result<Arc<Pipeline>, Failure>> {
        let key = Key {
            compilation: Arc::as_ptr(&dispatch.compilation).addr(),
            kernel: dispatch.kernel,
            specialization: specialize(gpu, dispatch),
            sub_group_size: dispatch.sub_group_size,
        };
        if let Some((_, pipeline)) = self.cache.get_mut(&key) {
            let outcome = pipeline.poll(context).map_ok(Arc::clone);
            if matches!(&outcome, Poll::Ready(Err(failure)) if failure.kind == FailureKind::OutOfMemory) {
                // There may be room by the next launch.
                self.cache.remove(&key);
            }
            return outcome;
        }
        let is_full = self.cache.len() >= MAX_PIPELINES;
        self.cache.retain(|_, (compilation, _)| !is_full && compilation.strong_count() > 0);
        let pipeline =
            self.create(gpu, dispatch, &key.specialization).unwrap_or_else(|error| Checked::known(Err(error)));
        self.cache.insert(key, (Arc::downgrade(&dispatch.compilation), pipeline));
        self.poll(gpu, dispatch, context)
    }

    fn create(
        &mut self,
        gpu: &Gpu,
        dispatch: &Dispatch,
        specialization: &Specialization,
    ) -> Result<Checked<Arc<Pipeline>>, Failure> {
        let shader = match dispatch.compilation.language {
            Language::Wgsl => None,
            Language::OpenCl => Some(self.translate(gpu, dispatch, specialization)?),
        };
        let kernel = dispatch.declaration();
        let slots = match &shader {
            Some(shader) => shader.bindings.entries.iter().map(slot_of_entry).collect(),
            None => kernel.arguments.iter().map(|it| slot_of_argument(gpu, it)).collect::<Result<Vec<_>, _>>()?,
        };

        let scope = Scope::open(&gpu.device);
        let objects = match &shader {
            Some(shader) => create_pipeline(&gpu.device, &shader.wgsl, &shader.entry_point, &slots, &[]),
            None => {
                let Compilation { sources, overrides, .. } = &*dispatch.compilation;
                let constants: Vec<_> = overrides.iter().map(|(name, value)| (name.as_str(), *value)).collect();
                create_pipeline(&gpu.device, &sources.files()[0].text, &kernel.name, &slots, &constants)
            }
        };
        self.last_id += 1;
        let mut pipeline = Pipeline { id: self.last_id, objects, slots, shader, constants: None, printf: None };
        create_own_buffers(gpu, &mut pipeline);
        let verdict = scope.close("the kernel's shader");

        let pipeline = Arc::new(pipeline);
        let (subject, base, kernel) = (pipeline.clone(), dispatch.compilation.sources.files()[0].base, kernel.span);
        Ok(Checked::new(pipeline, async move {
            let Err(failure) = verdict.await else { return Ok(()) };
            Err(Failure { diagnostics: compilation_errors(&subject, base, kernel).await, ..failure })
        }))
    }

    fn translate(&self, gpu: &Gpu, dispatch: &Dispatch, specialization: &Specialization) -> Result<Shader, Failure> {
        let capabilities = Capabilities {
            sub_group_size: dispatch.sub_group_size,
            native_sub_groups: self.native_sub_group_size == Some(dispatch.sub_group_size),
            storage_buffers: gpu.limits.max_storage_buffers_per_shader_stage,
            local_memory: gpu.limits.max_compute_workgroup_storage_size,
        };
        translate(dispatch.module(), dispatch.kernel, specialization, &capabilities)
            .map_err(|diagnostic| Failure::at(FailureKind::Unsupported, diagnostic))
    }
}

fn specialize(gpu: &Gpu, dispatch: &Dispatch) -> Specialization {
    if dispatch.compilation.language == Language::Wgsl {
        return Specialization::default();
    }
    let arguments = &dispatch.arguments;
    let facts = arguments.iter().enumerate().map(|(index, argument)| match argument {
        ArgumentValue::Null => ArgumentFacts::Null,
        ArgumentValue::Local(bytes) => ArgumentFacts::Local(*bytes),
        ArgumentValue::Bytes(_) | ArgumentValue::Sampler(_) => ArgumentFacts::Unknown,
        ArgumentValue::Buffer(range) | ArgumentValue::Image(range, _) => ArgumentFacts::Memory(MemoryFacts {
            shares_with: arguments[..index]
                .iter()
                .position(|earlier| earlier.memory_range().is_some_and(|earlier| earlier.memory == range.memory)),
            has_offset: range.offset != 0,
            format: match argument {
                ArgumentValue::Image(_, image) => Some([image.channel_order, image.channel_type, image.pixel_bytes]),
                _ => None,
            },
        }),
    });
    let max_groups = u64::from(gpu.limits.max_compute_workgroups_per_dimension);
    Specialization {
        local_size: Some(dispatch.range.local),
        arguments: facts.collect(),
        zero_offset: dispatch.range.offset == [0; 3],
        split: dispatch.range.groups().iter().any(|&count| count > max_groups),
    }
}

fn slot_of_entry(entry: &Entry) -> Slot {
    let ty = match entry.access {
        BindingAccess::Uniform => BufferBindingType::Uniform,
        BindingAccess::ReadOnlyStorage => BufferBindingType::Storage { read_only: true },
        BindingAccess::Storage => BufferBindingType::Storage { read_only: false },
    };
    let is_dynamic = matches!(entry.resource, Resource::Uniforms { .. });
    Slot { group: entry.group, binding: entry.binding, ty, is_dynamic }
}

fn slot_of_argument(gpu: &Gpu, argument: &Argument) -> Result<Slot, Failure> {
    let refuse = |reason: String| {
        let message = format!("cannot bind `{}`: {reason}", argument.name);
        Err(Failure::at(FailureKind::Unsupported, Diagnostic::error(argument.span, message)))
    };
    let (Some(at), ArgumentKind::Pointer { space, .. }) = (argument.binding, argument.kind) else {
        return refuse("WGSL kernels can be run with storage and uniform buffers, but not with textures".into());
    };
    if at.group >= gpu.limits.max_bind_groups {
        return refuse(format!("the device has {} bind groups", gpu.limits.max_bind_groups));
    }
    let ty = match space {
        AddressSpace::Constant => BufferBindingType::Uniform,
        _ => BufferBindingType::Storage { read_only: argument.qualifiers.is_const },
    };
    Ok(Slot { group: at.group, binding: at.binding, ty, is_dynamic: false })
}

fn create_own_buffers(gpu: &Gpu, pipeline: &mut Pipeline) {
    for entry in pipeline.shader.iter().flat_map(|shader| &shader.bindings.entries) {
        match &entry.resource {
            Resource::Constants { words } => {
                let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                let buffer = pipeline.constants.insert(create_buffer(&gpu.device, bytes.len() as u64));
                gpu.queue.write_buffer(buffer, 0, &bytes);
            }
            Resource::Printf { size, .. } => pipeline.printf = Some(create_buffer(&gpu.device, u64::from(*size))),
            _ => {}
        }
    }
}

/// The errors of WebGPU's compiler, placed in the user's source, whose main file starts at offset `base`.
async fn compilation_errors(pipeline: &Pipeline, base: u32, kernel: Span) -> Vec<Diagnostic> {
    let locate = |at: wgpu::SourceLocation| match &pipeline.shader {
        Some(shader) => shader.span_of_line(at.line_number as usize),
        None => Some(Span { start: base + at.offset, end: base + at.offset + at.length, expansion: 0 }),
    };
    let messages = pipeline.objects.module.get_compilation_info().await.messages.into_iter();
    messages
        .filter(|message| message.message_type == wgpu::CompilationMessageType::Error)
        .map(|error| Diagnostic::error(error.location.and_then(locate).unwrap_or(kernel), error.message))
        .collect()
}
