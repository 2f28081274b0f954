//! Turns a launch into OpenCL objects and commands.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::argument::Argument;
use super::contents::{Filling, Target};
use super::document::Step;
use super::image::ImageSpec;
use super::suggest::Defaults;
use super::{Launch, MAX_MEMORY_BYTES, malformed, types};
use crate::cl::constants::*;
use crate::cl::*;
use crate::compiler::diagnostic::LocatedDiagnostic;
use crate::compiler::ir::Module;
use crate::compiler::{Compilation, kernel};
use crate::device::Profile;

/// A buffer or image that the launch declares.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    /// What kernels are given.
    pub memory: Memory,
    pub element: Scalar,
    pub size: u64,
    /// The size of an image, in pixels.
    pub region: Option<[u64; 3]>,
}

impl Declared {
    /// The region that covers the whole image, or `None` for a buffer.
    pub fn pixels(&self) -> Option<ImageRegion> {
        self.region.map(|size| ImageRegion { image: self.memory, origin: [0; 3], size })
    }
}

/// A kernel with its arguments set, and how to launch it.
pub(super) struct PlannedStep {
    pub compilation: Arc<Compilation>,
    index: usize,
    kernel: Kernel,
    /// The step's sizes. Its arguments are left out, since their data may be large.
    step: Step,
}

impl PlannedStep {
    pub fn module(&self) -> &Module {
        self.compilation.module.as_ref().expect("only a successful build has kernels")
    }

    pub fn declaration(&self) -> &kernel::Kernel {
        &self.module().kernels[self.index]
    }
}

/// The objects of a launch, and what to read once it has ended.
#[derive(Default)]
pub(super) struct Plan {
    /// There is at least one step.
    pub steps: Vec<PlannedStep>,
    /// Every buffer and image.
    pub memories: Vec<Declared>,
    pub args: Vec<Option<Declared>>,
    pub buffers: BTreeMap<String, Declared>,
    /// The warnings of the build and of the arguments.
    pub diagnostics: Vec<LocatedDiagnostic>,
}

impl Plan {
    /// Enqueues every dispatch, and adds its event to `events`.
    pub fn enqueue(&self, runtime: &mut Runtime, queue: Queue, wait: &[Event], events: &mut Vec<Event>) -> Result<()> {
        for PlannedStep { kernel, step, .. } in &self.steps {
            let size = WorkSize { offset: step.offset.as_deref(), global: &step.global, local: step.local.as_deref() };
            for _ in 0..step.repeat.unwrap_or(1) {
                events
                    .push(runtime.enqueue_kernel(queue, *kernel, size, wait).map_err(|error| blame_size(error, step))?);
            }
        }
        Ok(())
    }
}

pub(super) struct Planner<'a> {
    runtime: &'a mut Runtime,
    launch: &'a Launch,
    context: Context,
    /// Every object made, for the caller to release whatever happens.
    owned: &'a mut Vec<Handle>,
    plan: Plan,
    /// How many buffers and images have been filled, which is the default seed of the next.
    memory_count: u64,
    /// The size of the buffers and images that have been counted against the limit.
    memory_bytes: u64,
}

impl<'a> Planner<'a> {
    pub fn new(runtime: &'a mut Runtime, launch: &'a Launch, context: Context, owned: &'a mut Vec<Handle>) -> Self {
        Self { runtime, launch, context, owned, plan: Plan::default(), memory_count: 0, memory_bytes: 0 }
    }

    pub fn plan(mut self, profile: &Profile, files: Option<Files>) -> Result<Plan> {
        let Launch { document, steps, .. } = self.launch;
        let source = document.source(files)?;
        let options = document.build_options(&source)?;
        let program = self.runtime.create_program(self.context, source)?;
        self.track(program);
        self.runtime.build_program(program, &[], &options)?;
        self.plan.diagnostics = self.runtime.build_diagnostics(program, None)?.to_vec();
        self.check_memory()?;
        for (name, argument) in &document.buffers {
            let field = format!("buffers.{name}");
            let declared = self
                .declare(argument, &field)?
                .ok_or_else(|| malformed(&field, "expected a `buffer` or an `image`"))?;
            self.plan.buffers.insert(name.clone(), declared);
        }
        for step in steps {
            let kernel = self.create_kernel(program, step)?;
            let (compilation, index) = self.runtime.compilation(kernel)?;
            let planned = PlannedStep { compilation, index, kernel, step: step.without_arguments() };
            let defaults = Defaults::new(planned.declaration(), profile, &step.global, step.local.as_deref());
            let args = self.set_arguments(&planned, step, &defaults)?;
            if document.steps.is_none() {
                self.plan.args = args;
            }
            self.plan.steps.push(planned);
        }
        Ok(self.plan)
    }

    /// Records an object for release.
    fn track<H: Copy + Into<Handle>>(&mut self, handle: H) -> H {
        self.owned.push(handle.into());
        handle
    }

    fn create_kernel(&mut self, program: Program, step: &Step) -> Result<Kernel> {
        let (field, mut names) = (format!("{}kernel", step.prefix), self.runtime.kernel_names(program)?);
        names.extend(self.runtime.kernels_left_out(program)?.into_iter().map(|(name, _)| name));
        let name = match (&step.kernel, &names[..]) {
            (Some(name), _) | (None, [name]) => name,
            (None, _) => return Err(malformed(&field, format!("name one of {}", names.join(", ")))),
        };
        let kernel = self.runtime.create_kernel(program, name).map_err(at(&field))?;
        Ok(self.track(kernel))
    }

    /// Sets the kernel's arguments. Gives for each the new buffer or image that it declares, if any.
    fn set_arguments(
        &mut self,
        planned: &PlannedStep,
        step: &Step,
        defaults: &Defaults,
    ) -> Result<Vec<Option<Declared>>> {
        let parameters = &planned.declaration().arguments;
        if parameters.len() != step.args.len() {
            let list: Vec<_> =
                parameters.iter().map(|parameter| format!("{} {}", parameter.type_name, parameter.name)).collect();
            let (prefix, given) = (&step.prefix, step.args.len());
            return Err(error!(
                INVALID_KERNEL_ARGS,
                "`{prefix}args`: {given} given, and the kernel takes {}: ({})",
                list.len(),
                list.join(", ")
            ));
        }
        let (mut all_declared, mut memories) = (Vec::new(), Vec::new());
        for ((index, argument), parameter) in (0..).zip(&step.args).zip(parameters) {
            let field = step.field(index);
            let suggested;
            let argument = if matches!(argument, Argument::Default) {
                suggested = defaults.of(parameter).and_then(|default| default.into_argument()).map_err(at(&field))?;
                self.count_memory(&suggested, &field)?;
                &suggested
            } else {
                argument
            };
            let declared = self.declare(argument, &field)?;
            let memory = match argument {
                // WGSL has no by-value arguments: its uniforms are buffers.
                Argument::Value { element, bytes } if parameter.binding.is_some() => Some(self.create_buffer(
                    element.unwrap_or(Scalar::UChar),
                    bytes.len() as u64,
                    Some(bytes),
                    &field,
                )?),
                _ => declared.or(self.shared(argument, &memories, &field)?),
            };
            let given = match argument {
                Argument::Value { element, .. } => *element,
                _ => memory.filter(|memory| memory.region.is_none()).map(|memory| memory.element),
            };
            let warning = given.map(|given| types::compare(given, parameter, &field)).transpose()?.flatten();
            self.plan.diagnostics.extend(warning.map(|warning| warning.locate(&planned.compilation.sources)));
            let input = match memory {
                Some(declared) => ArgumentInput::Memory(declared.memory),
                None => self.input(argument, &field)?,
            };
            self.runtime.set_argument(planned.kernel, index, input).map_err(at(&field))?;
            memories.push(memory);
            all_declared.push(declared);
        }
        Ok(all_declared)
    }

    /// The buffer or image that an argument names, if it is declared elsewhere.
    fn shared(&self, argument: &Argument, earlier: &[Option<Declared>], field: &str) -> Result<Option<Declared>> {
        match argument {
            Argument::SameAs(index) => earlier.get(*index).copied().flatten().map(Some).ok_or_else(|| {
                malformed(&format!("{field}.sameAs"), format!("argument {index} is not an earlier buffer or image"))
            }),
            Argument::Use(name) => (self.plan.buffers.get(name).copied().map(Some))
                .ok_or_else(|| malformed(&format!("{field}.use"), format!("`buffers` has no entry named {name}"))),
            _ => Ok(None),
        }
    }

    /// The value of an argument that is no buffer or image.
    fn input<'b>(&mut self, argument: &'b Argument, field: &str) -> Result<ArgumentInput<'b>> {
        Ok(match argument {
            Argument::Value { bytes, .. } => ArgumentInput::Bytes(bytes),
            Argument::Local(size) => ArgumentInput::Local(*size),
            Argument::Sampler(spec) => {
                let sampler = self.runtime.create_sampler(
                    self.context,
                    spec.normalized,
                    spec.addressing as u32,
                    spec.filter as u32,
                );
                ArgumentInput::Sampler(self.track(sampler.map_err(at(field))?))
            }
            _ => ArgumentInput::Null,
        })
    }

    /// Makes the buffer or image that `argument` declares, if it declares one.
    fn declare(&mut self, argument: &Argument, field: &str) -> Result<Option<Declared>> {
        match argument {
            Argument::Buffer { element, length, filling } => {
                let length = length.or(filling.length(*element, &self.launch.attachments));
                let length = length.ok_or_else(|| malformed(field, "a `buffer` needs `data` or a `length`"))?;
                self.declare_buffer(*element, length, filling, field).map(Some)
            }
            Argument::Image(spec, filling) => self.declare_image(spec, filling, field).map(Some),
            _ => Ok(None),
        }
    }

    fn declare_buffer(&mut self, element: Scalar, length: u64, filling: &Filling, field: &str) -> Result<Declared> {
        let target = self.next_target(element, length, field);
        let size = length * element.size() as u64;
        self.create_buffer(element, size, filling.bytes(&target, &self.launch.attachments)?.as_deref(), field)
    }

    fn declare_image(&mut self, spec: &ImageSpec, filling: &Filling, field: &str) -> Result<Declared> {
        let (pixel, mut shape) = (spec.format.layout().map_err(at(field))?, spec.shape);
        let (element, size) = (pixel.scalar, spec.pixels.saturating_mul(pixel.size()));
        let length = size / element.size() as u64;
        let bytes = if shape.image_type == MEM_OBJECT_IMAGE1D_BUFFER {
            shape.buffer = Some(self.declare_buffer(element, length, filling, field)?.memory);
            None
        } else {
            filling.bytes(&self.next_target(element, length, field), &self.launch.attachments)?
        };
        let bytes = bytes.as_deref();
        let host = bytes.as_ref().map(|bytes| HostData::new(bytes));
        let memory =
            self.runtime.create_image(self.context, flags(bytes), spec.format, &shape, host).map_err(at(field))?;
        // A region lists the axes that the image has, and is 1 along the rest.
        let mut sizes = [shape.width, shape.height, shape.depth, shape.array_size].into_iter().filter(|size| *size > 0);
        let region = Some(std::array::from_fn(|_| sizes.next().unwrap_or(1)));
        Ok(self.track_memory(Declared { memory, element, size, region }))
    }

    /// Checks the size of every buffer and image that the launch spells out, before any is made.
    fn check_memory(&mut self) -> Result<()> {
        let Launch { document, steps, .. } = self.launch;
        for (name, argument) in &document.buffers {
            self.count_memory(argument, &format!("buffers.{name}"))?;
        }
        for step in steps {
            for (index, argument) in (0..).zip(&step.args) {
                self.count_memory(argument, &step.field(index))?;
            }
        }
        Ok(())
    }

    /// Checks the memory that `argument` declares against the device's limit and, with all before it, the launch's.
    fn count_memory(&mut self, argument: &Argument, field: &str) -> Result<()> {
        let Some(size) = argument.memory_bytes(&self.launch.attachments) else { return Ok(()) };
        self.runtime.check_buffer_size(self.context, size).map_err(at(field))?;
        let total = self.memory_bytes.saturating_add(size);
        require!(
            total <= MAX_MEMORY_BYTES,
            OUT_OF_HOST_MEMORY,
            "`{field}`: with this, the launch has {total} bytes of buffers and images, and the limit is {MAX_MEMORY_BYTES}"
        );
        self.memory_bytes = total;
        Ok(())
    }

    fn next_target<'b>(&mut self, element: Scalar, length: u64, field: &'b str) -> Target<'b> {
        self.memory_count += 1;
        Target { element, length: length as usize, seed: self.memory_count - 1, field }
    }

    fn create_buffer(&mut self, element: Scalar, size: u64, bytes: Option<&[u8]>, field: &str) -> Result<Declared> {
        let host = bytes.as_ref().map(|bytes| HostData::new(bytes));
        let memory = self.runtime.create_buffer(self.context, flags(bytes), size, host).map_err(at(field))?;
        Ok(self.track_memory(Declared { memory, element, size, region: None }))
    }

    fn track_memory(&mut self, declared: Declared) -> Declared {
        self.track(declared.memory);
        self.plan.memories.push(declared);
        declared
    }
}

fn flags(bytes: Option<&[u8]>) -> u64 {
    MEM_READ_WRITE | bytes.map_or(0, |_| MEM_COPY_HOST_PTR)
}

/// Puts the path of a field before an error's message.
fn at(field: &str) -> impl Fn(Error) -> Error {
    move |error| error.within(&format!("`{field}`"))
}

/// Names the field of `step` that made enqueuing fail.
fn blame_size(error: Error, step: &Step) -> Error {
    let field = match error.code {
        Code::INVALID_WORK_GROUP_SIZE | Code::INVALID_WORK_ITEM_SIZE if step.local.is_some() => "local",
        Code::INVALID_WORK_GROUP_SIZE | Code::INVALID_WORK_DIMENSION | Code::INVALID_GLOBAL_WORK_SIZE => "global",
        Code::INVALID_GLOBAL_OFFSET => "offset",
        _ if step.prefix.is_empty() => return error,
        _ => "kernel",
    };
    at(&format!("{}{field}", step.prefix))(error)
}
