//! Makes the pipeline for a dispatch: from a translation for that launch, or from WGSL as written.

use std::sync::{Arc, Weak};

use wgpu::BufferBindingType;

use super::checked::{Checked, ErrorScope};
use super::memory::create_buffer;
use super::objects::{PipelineObjects, Slot, create_pipeline};
use super::{Gpu, as_written, mirrors};
use clscope_backend::{Dispatch, Failure, FailureKind};
use clscope_compiler::Compilation;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::source::Span;
use clscope_compiler::wgsl_out::{BindingAccess, Entry, Regrouping, Resource, Shader};

/// A launch whose large private variables need more than this runs in several dispatches.
const SCRATCH_BYTES: u64 = 256 << 20;

pub struct Pipeline {
    /// Identifies the pipeline. It is never reused.
    pub id: u64,
    pub objects: PipelineObjects,
    /// One for each of the shader's entries, and two for each texture. WGSL as written has one for each argument instead, and if it is split, a
    /// last one for the uniform that says where a dispatch starts.
    pub slots: Vec<Slot>,
    /// The translation. Absent for WGSL as written.
    pub shader: Option<Shader>,
    pub constants: Option<wgpu::Buffer>,
    /// Whether a dispatch can start at any work-group.
    pub is_split: bool,
    pub prints: bool,
    pub scratch: Option<Scratch>,
}

/// The size of the buffer for private variables that are too large for WGSL's private address space.
#[derive(Clone, Copy)]
pub struct Scratch {
    /// The bytes for one work-group.
    group_bytes: u64,
    /// The work-groups that one dispatch has room for.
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
                "{items} work-items with {bytes} bytes of private variables each do not fit the device's largest \
                 buffer, of {limit} bytes"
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
    /// Without a translation in `shader`, the WGSL source is taken as written, with these `slots`.
    pub fn create(
        gpu: &Gpu,
        dispatch: &Dispatch,
        id: u64,
        shader: Option<Shader>,
        mut slots: Vec<Slot>,
        is_split: bool,
    ) -> Result<Checked<Arc<Self>>, Failure> {
        let kernel = dispatch.declaration();
        let (wgsl, entry_point, overrides, scratch);
        match &shader {
            Some(shader) => {
                (wgsl, entry_point, overrides) = (shader.wgsl.clone(), &shader.entry_point, Vec::new());
                slots = shader.bindings.entries.iter().map(slot_of_entry).chain(mirrors::slots(shader)).collect();
                scratch = Scratch::of(shader, gpu, dispatch)?;
            }
            None => {
                wgsl = as_written::text(dispatch, &mut slots, is_split)?;
                overrides =
                    dispatch.compilation.overrides.iter().map(|(name, value)| (name.as_str(), *value)).collect();
                (entry_point, scratch) = (&kernel.name, None);
            }
        }
        let scope = ErrorScope::open(&gpu.device);
        let objects = create_pipeline(&gpu.device, &wgsl, entry_point, &slots, &overrides);
        let resources = || shader.iter().flat_map(|shader| &shader.bindings.entries).map(|entry| &entry.resource);
        let constants = resources().find_map(|resource| create_constants(gpu, resource));
        let prints = resources().any(|resource| matches!(resource, Resource::Printf { .. }));
        let validation = scope.close("the kernel's shader");

        let pipeline = Arc::new(Self { id, objects, slots, shader, constants, is_split, prints, scratch });
        let (compilation, kernel_span) = (Arc::downgrade(&dispatch.compilation), kernel.span);
        Ok(Checked::new(pipeline.clone(), async move {
            let Err(failure) = validation.await else { return Ok(()) };
            Err(Failure { diagnostics: compilation_errors(&pipeline, compilation, kernel_span).await, ..failure })
        }))
    }

    pub fn regrouping(&self) -> Regrouping {
        self.shader.as_ref().map_or(Regrouping::NONE, |shader| shader.regrouping)
    }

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

fn slot_of_entry(entry: &Entry) -> Slot {
    let ty = match entry.access {
        BindingAccess::Uniform => BufferBindingType::Uniform,
        BindingAccess::ReadOnlyStorage => BufferBindingType::Storage { read_only: true },
        BindingAccess::Storage => BufferBindingType::Storage { read_only: false },
    };
    match entry.resource {
        Resource::Uniforms { .. } => Slot::dynamic_uniform(entry.binding),
        _ => Slot::buffer(entry.group, entry.binding, ty),
    }
}

/// The buffer of a shader's large constants, if `resource` is that.
fn create_constants(gpu: &Gpu, resource: &Resource) -> Option<wgpu::Buffer> {
    let Resource::Constants { words } = resource else { return None };
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let buffer = create_buffer(&gpu.device, bytes.len() as u64);
    gpu.queue.write_buffer(&buffer, 0, &bytes);
    Some(buffer)
}

/// The errors of WebGPU's compiler, placed in the user's source.
async fn compilation_errors(pipeline: &Pipeline, compilation: Weak<Compilation>, kernel: Span) -> Vec<Diagnostic> {
    let locate = |at: wgpu::SourceLocation| match &pipeline.shader {
        Some(shader) => shader.span_of_line(at.line_number as usize),
        None => compilation.upgrade().map(|it| it.web_text.span_at(it.wgsl(), at.offset)),
    };
    let messages = pipeline.objects.module.get_compilation_info().await.messages.into_iter();
    messages
        .filter(|message| message.message_type == wgpu::CompilationMessageType::Error)
        .map(|error| Diagnostic::error(error.location.and_then(locate).unwrap_or(kernel), error.message))
        .collect()
}
