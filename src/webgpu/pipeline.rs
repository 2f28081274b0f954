//! Turns a dispatch into a pipeline: OpenCL C is translated for that launch, and WGSL is taken as written.

use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

use rustc_hash::FxHashMap;
use wgpu::BufferBindingType;

use super::Gpu;
use super::checked::{Checked, Scope};
use super::memory::{Memories, create_buffer};
use super::objects::{PipelineObjects, Slot, create_pipeline};
use super::specialize::{integer_facts, layout_facts};
use clscope_backend::{Dispatch, Failure, FailureKind};
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::AddressSpace;
use clscope_compiler::kernel::{Argument, ArgumentKind};
use clscope_compiler::source::Span;
use clscope_compiler::wgsl_out::{
    BindingAccess, Capabilities, Entry, Integers, Resource, Shader, Specialization, SubGroupSupport, split_wgsl,
    translate,
};
use clscope_compiler::{Compilation, Language};

/// Past this many pipelines the cache starts again, which only a sweep over hundreds of local sizes would cause.
const MAX_PIPELINES: usize = 512;
/// A launch whose large private variables need more than this runs in several dispatches.
const SCRATCH_BYTES: u64 = 256 << 20;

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
    pub scratch: Option<Scratch>,
}

/// The private variables that live in a buffer.
#[derive(Clone, Copy)]
pub struct Scratch {
    group_bytes: u64,
    groups_at_once: u64,
}

impl Scratch {
    fn of(shader: &Shader, gpu: &Gpu, dispatch: &Dispatch) -> Result<Option<Self>, Failure> {
        let bytes = |entry: &Entry| if let Resource::Scratch { bytes } = entry.resource { Some(bytes) } else { None };
        let Some(bytes) = shader.bindings.entries.iter().find_map(bytes) else { return Ok(None) };
        let (items, limit) = (dispatch.range.group_size(), gpu.largest_binding());
        let group_bytes = u64::from(bytes) * u64::from(items);
        if group_bytes > limit {
            let message = format!(
                "{items} work-items with {bytes} bytes of private variables each do not fit the device's largest buffer, of {limit} bytes"
            );
            let error = Diagnostic::error(dispatch.declaration().span, message).with_hint("use a smaller local size");
            return Err(Failure::at(FailureKind::Unsupported, error));
        }
        Ok(Some(Self { group_bytes, groups_at_once: (SCRATCH_BYTES.min(limit) / group_bytes).max(1) }))
    }

    pub fn bytes_for(self, dispatch: &Dispatch) -> u64 {
        self.group_bytes * self.groups_at_once.min(dispatch.range.groups().iter().product())
    }
}

impl Pipeline {
    /// The most work-groups that one dispatch may have in all.
    pub fn groups_at_once(&self) -> u64 {
        self.scratch.map_or(u64::MAX, |scratch| scratch.groups_at_once)
    }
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

struct Cached {
    compilation: Weak<Compilation>,
    /// What holds of all its launches so far. A launch with larger integers replaces it by a more general one.
    integers: Integers,
    pipeline: Checked<Arc<Pipeline>>,
}

pub struct Pipelines {
    sub_group_sizes: Option<[u32; 2]>,
    cache: FxHashMap<Key, Cached>,
    last_id: u64,
}

impl Pipelines {
    pub fn new(sub_group_sizes: Option<[u32; 2]>) -> Self {
        Self { sub_group_sizes, cache: FxHashMap::default(), last_id: 0 }
    }

    /// The dispatch's pipeline, once WebGPU has accepted it. `is_divisible` asks for one that can run in slices.
    pub fn poll(
        &mut self,
        gpu: &Gpu,
        memories: &Memories,
        dispatch: &Dispatch,
        is_divisible: bool,
        context: &mut Context,
    ) -> Poll<Result<Arc<Pipeline>, Failure>> {
        let (groups, max_groups) = (dispatch.range.groups(), gpu.limits.max_compute_workgroups_per_dimension);
        let split = is_divisible || groups.iter().any(|&count| count > max_groups.into());
        let mut poll = |split| {
            self.poll_variant(gpu, dispatch, Specialization { split, ..layout_facts(dispatch, memories) }, context)
        };
        match poll(split) {
            // The text as written may still run, and otherwise has its errors in the right places.
            Poll::Ready(Err(_)) if split && dispatch.compilation.language == Language::Wgsl => poll(false),
            Poll::Ready(Ok(pipeline)) if !split && pipeline.groups_at_once() < groups.iter().product() => poll(true),
            outcome => outcome,
        }
    }

    fn poll_variant(
        &mut self,
        gpu: &Gpu,
        dispatch: &Dispatch,
        specialization: Specialization,
        context: &mut Context,
    ) -> Poll<Result<Arc<Pipeline>, Failure>> {
        let compilation = Arc::as_ptr(&dispatch.compilation).addr();
        let key = Key { compilation, kernel: dispatch.kernel, specialization, sub_group_size: dispatch.sub_group_size };
        let mut integers = integer_facts(dispatch);
        if let Some(cached) = self.cache.get_mut(&key) {
            integers = integers.common(&cached.integers);
            if integers == cached.integers {
                let outcome = cached.pipeline.poll(context).map_ok(Arc::clone);
                if matches!(&outcome, Poll::Ready(Err(failure)) if failure.kind == FailureKind::OutOfMemory) {
                    // There may be room by the next launch.
                    self.cache.remove(&key);
                }
                return outcome;
            }
        }
        let (earlier, layout) = (self.cache.remove(&key).map(|cached| cached.pipeline), key.specialization.clone());
        let is_full = self.cache.len() >= MAX_PIPELINES;
        self.cache.retain(|_, cached| !is_full && cached.compilation.strong_count() > 0);
        let specialization = Specialization { integers, ..layout.clone() };
        let pipeline =
            self.create(gpu, dispatch, &specialization, earlier).unwrap_or_else(|error| Checked::known(Err(error)));
        let (compilation, integers) = (Arc::downgrade(&dispatch.compilation), specialization.integers);
        self.cache.insert(key, Cached { compilation, integers, pipeline });
        self.poll_variant(gpu, dispatch, layout, context)
    }

    /// Larger integers often leave the shader as it was, and then the `earlier` pipeline still serves.
    fn create(
        &mut self,
        gpu: &Gpu,
        dispatch: &Dispatch,
        specialization: &Specialization,
        earlier: Option<Checked<Arc<Pipeline>>>,
    ) -> Result<Checked<Arc<Pipeline>>, Failure> {
        let shader = match dispatch.compilation.language {
            Language::Wgsl => None,
            Language::OpenCl => Some(self.translate(gpu, dispatch, specialization)?),
        };
        if let Some(earlier) = earlier.filter(|earlier| earlier.get().is_some_and(|pipeline| pipeline.shader == shader))
        {
            return Ok(earlier);
        }
        let scratch = shader.as_ref().map(|shader| Scratch::of(shader, gpu, dispatch)).transpose()?.flatten();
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
            scratch,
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
            sub_groups: SubGroupSupport::of(dispatch.sub_group_size, self.sub_group_sizes),
            storage_buffers: gpu.limits.max_storage_buffers_per_shader_stage,
            local_memory: gpu.limits.max_compute_workgroup_storage_size,
        };
        translate(dispatch.module(), dispatch.kernel, specialization, &capabilities)
            .map_err(|diagnostic| Failure::at(FailureKind::Unsupported, diagnostic))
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
