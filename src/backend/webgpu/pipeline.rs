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
    ArgumentFacts, BindingAccess, Capabilities, Entry, MemoryFacts, Resource, Shader, Specialization, split_wgsl,
    translate,
};
use crate::compiler::{Compilation, Language};

/// Past this many pipelines the cache starts again, which only a sweep over hundreds of local sizes would cause.
const MAX_PIPELINES: usize = 512;

pub struct Pipeline {
    /// Never reused.
    pub id: u64,
    pub objects: PipelineObjects,
    /// For WGSL as written, one for each argument, and if it is split a last one for that. Otherwise one for each of the shader's entries.
    pub slots: Vec<Slot>,
    /// Absent for WGSL as written.
    pub shader: Option<Shader>,
    pub constants: Option<wgpu::Buffer>,
    /// Whether a dispatch can start at any work-group.
    pub is_split: bool,
    pub prints: bool,
}

/// On the web wgpu leaves a dropped buffer to JavaScript's collector, which does not see GPU memory.
impl Drop for Pipeline {
    fn drop(&mut self) {
        self.constants.iter().for_each(wgpu::Buffer::destroy);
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

    /// The dispatch's pipeline, once WebGPU has accepted it. `is_divisible` asks for one that can run in slices.
    pub fn poll(
        &mut self,
        gpu: &Gpu,
        dispatch: &Dispatch,
        is_divisible: bool,
        context: &mut Context,
    ) -> Poll<Result<Arc<Pipeline>, Failure>> {
        let max_groups = u64::from(gpu.limits.max_compute_workgroups_per_dimension);
        let split = is_divisible || dispatch.range.groups().iter().any(|&count| count > max_groups);
        match self.poll_variant(gpu, dispatch, split, context) {
            // The text as written may still run, and otherwise has its errors in the right places.
            Poll::Ready(Err(_)) if split && dispatch.compilation.language == Language::Wgsl => {
                self.poll_variant(gpu, dispatch, false, context)
            }
            outcome => outcome,
        }
    }

    fn poll_variant(
        &mut self,
        gpu: &Gpu,
        dispatch: &Dispatch,
        split: bool,
        context: &mut Context,
    ) -> Poll<Result<Arc<Pipeline>, Failure>> {
        let key = Key {
            compilation: Arc::as_ptr(&dispatch.compilation).addr(),
            kernel: dispatch.kernel,
            specialization: Specialization { split, ..specialize(dispatch) },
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
        self.poll_variant(gpu, dispatch, split, context)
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
        let mut slots = match &shader {
            Some(shader) => shader.bindings.entries.iter().map(slot_of_entry).collect(),
            None => kernel.arguments.iter().map(|it| slot_of_argument(gpu, it)).collect::<Result<Vec<_>, _>>()?,
        };
        let mut text = dispatch.compilation.sources.files()[0].text.clone();
        if shader.is_none() && specialization.split {
            let is_free = |binding: &u32| slots.iter().all(|slot| (slot.group, slot.binding) != (0, *binding));
            let binding = (0..).find(is_free).unwrap_or_default();
            let refusal = || Failure::new(FailureKind::Unsupported, "the kernel cannot run in parts");
            text = split_wgsl(&text, &kernel.name, binding).ok_or_else(refusal)?.into();
            slots.push(Slot { group: 0, binding, ty: BufferBindingType::Uniform, is_dynamic: true });
        }

        let scope = Scope::open(&gpu.device);
        let objects = match &shader {
            Some(shader) => create_pipeline(&gpu.device, &shader.wgsl, &shader.entry_point, &slots, &[]),
            None => {
                let overrides = &dispatch.compilation.overrides;
                let constants: Vec<_> = overrides.iter().map(|(name, value)| (name.as_str(), *value)).collect();
                create_pipeline(&gpu.device, &text, &kernel.name, &slots, &constants)
            }
        };
        self.last_id += 1;
        let mut pipeline = Pipeline {
            id: self.last_id,
            objects,
            slots,
            shader,
            constants: None,
            is_split: specialization.split,
            prints: false,
        };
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

fn specialize(dispatch: &Dispatch) -> Specialization {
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
    Specialization {
        local_size: Some(dispatch.range.local),
        arguments: facts.collect(),
        zero_offset: dispatch.range.offset == [0; 3],
        ..Specialization::default()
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
            Resource::Printf { .. } => pipeline.prints = true,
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
