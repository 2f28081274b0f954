//! Builds a launch's program, makes its buffers and images, and sets its kernels' arguments.
//!
//! Every argument is read, and its size checked, before any memory is made.

mod cuda;
mod objects;

use rustc_hash::FxHashMap;

use super::argument::{Argument, NewMemory};
use super::document::Step;
use super::expect::Reference;
use super::given::{Given, Path};
use super::image::ImageSpec;
use super::pairing::{Paired, Signature, no_such_argument, pair};
use super::plan::{Declared, Output, Plan, PlannedStep, at};
use super::pointers::{Pointers, names_memory};
use super::values::{Census, Contents, Generator, Members, Packer};
use super::{Launch, MAX_MEMORY_BYTES, MAX_STRUCT_NUMBERS, malformed, types};
use crate::cl::*;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::kernel::{Argument as Parameter, ArgumentKind};

/// A program that gets the inputs which another kernel got, whatever its own names are.
#[derive(Clone)]
pub(super) struct StandIn {
    /// Without it, the program is the launch's own.
    pub reference: Option<Reference>,
    /// That other kernel's, for each step. With none, the launch's names must be the program's.
    pub signatures: Vec<Signature>,
    /// If not, the result holds the inputs.
    pub runs: bool,
}

/// A step whose kernel has been made.
struct Prepared<'a> {
    planned: PlannedStep,
    /// One for each parameter.
    paired: Vec<Paired<'a>>,
    /// For a [`StandIn`], what the other kernel was given.
    own: Option<&'a Signature>,
}

impl Prepared<'_> {
    fn parameters(&self) -> &[Parameter] {
        &self.planned.declaration().arguments
    }

    /// The parameter, if the argument may take its type. Even in a list, an image takes a WGSL texture's format, and
    /// memory given for a CUDA integer becomes its address.
    fn typing(&self, index: usize) -> Option<&Parameter> {
        let (parameter, paired) = (&self.parameters()[index], &self.paired[index]);
        let is_address = self.planned.declaration().cuda.is_some()
            && matches!(parameter.kind, ArgumentKind::Value(_))
            && names_memory(paired.given);
        (paired.is_typed_by_kernel || parameter.texture().is_some() || is_address).then_some(parameter)
    }

    /// The index of the parameter that `sameAs` names.
    fn same_as(&self, other: &Given, path: Path) -> Result<Option<usize>> {
        let position = match other {
            Given::Text(name) => {
                let position = match self.own {
                    Some(own) => own.names.iter().position(|own| own == name),
                    None => self.parameters().iter().position(|parameter| parameter.name == *name),
                };
                position.ok_or_else(|| path.error(no_such_argument(name, self.parameters())))? as u64
            }
            index => index.parse(path)?,
        };
        Ok(self.paired.iter().position(|paired| paired.position as u64 == position))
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
    /// Present for CUDA.
    pointers: Option<Pointers>,
    makes_fills: bool,
}

impl<'a> Planner<'a> {
    pub fn new(runtime: &'a mut Runtime, launch: &'a Launch, context: Context, owned: &'a mut Vec<Handle>) -> Self {
        Self {
            runtime,
            launch,
            context,
            owned,
            plan: Plan::default(),
            memory_count: 0,
            memory_bytes: 0,
            pointers: None,
            makes_fills: true,
        }
    }

    /// Leaves each memory that has a fill empty, with a generator in the plan. Such memory has no limit but the device's.
    pub fn without_fills(self) -> Self {
        Self { makes_fills: false, ..self }
    }

    fn generator(&self, new: &NewMemory, seed: u64) -> Option<Generator> {
        if self.makes_fills { None } else { Generator::of(&new.ty, &new.contents, seed, new.is_typed) }
    }

    pub fn plan(mut self, files: Option<Files>, stand_in: Option<&StandIn>) -> Result<Plan> {
        let Launch { document, steps, .. } = self.launch;
        let reference = stand_in.and_then(|stand_in| stand_in.reference.as_ref());
        let source = document.source(files, reference)?;
        let options = document.build_options(&source, steps)?;
        // A reference need not declare every override.
        if reference.is_none() {
            document.check_overrides(&source, &options, self.runtime.compiler())?;
        }
        let program = self.build(source, &options)?;
        self.plan.diagnostics = self.runtime.build_diagnostics(program, None)?.to_vec();
        let mut prepared = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let own = stand_in.and_then(|stand_in| stand_in.signatures.get(index));
            let kernel = self.create_kernel(program, step, own, stand_in.is_some())?;
            let (compilation, index) = self.runtime.compilation(kernel)?;
            let mut planned = PlannedStep { compilation, index, kernel, step: step.without_arguments() };
            if stand_in.is_some_and(|stand_in| !stand_in.runs) {
                planned.step.repeat = Some(0);
            }
            prepared.push(Prepared { paired: pair(step, planned.declaration(), own)?, planned, own });
        }
        self.pointers = prepared[0].planned.declaration().cuda.is_some().then(Pointers::default);
        self.make_arguments(&prepared, reference.is_some())?;
        self.make_cuda_memory(program, &prepared)?;
        self.plan.steps = prepared.into_iter().map(|prepared| prepared.planned).collect();
        Ok(self.plan)
    }

    /// Records an object for release.
    fn track<H: Copy + Into<Handle>>(&mut self, handle: H) -> H {
        self.owned.push(handle.into());
        handle
    }

    /// A stand-in's only kernel is taken whatever its name.
    fn create_kernel(
        &mut self,
        program: Program,
        step: &Step,
        own: Option<&Signature>,
        is_stand_in: bool,
    ) -> Result<Kernel> {
        let (field, mut names) = (format!("{}kernel", step.prefix), self.runtime.kernel_names(program)?);
        names.extend(self.runtime.kernels_left_out(program)?.into_iter().map(|(name, _)| name));
        let name = match (own, &step.kernel, &names[..]) {
            (_, name, [only]) if is_stand_in || name.is_none() => only,
            (Some(own), ..) => &own.kernel,
            (None, Some(name), _) => name,
            (None, None, _) => return Err(malformed(&field, format!("name one of {}", names.join(", ")))),
        };
        let kernel = self.runtime.create_kernel(program, name).map_err(at(&field))?;
        Ok(self.track(kernel))
    }

    fn make_arguments(&mut self, steps: &[Prepared], is_reference: bool) -> Result<()> {
        let (mut buffers, uses) = (Vec::new(), first_uses(steps));
        for (seed, (name, given)) in (0..).zip(self.launch.document.buffers.entries()) {
            let (field, first_use) = (format!("buffers.{name}"), uses.get(name.as_str()));
            // A reference says nothing of a buffer that it does not use.
            if first_use.is_none() && is_reference {
                continue;
            }
            match self.read(given, first_use.copied().flatten(), &field)? {
                Argument::Memory(memory) => buffers.push((name, memory, field, seed)),
                _ => return Err(malformed(&field, "expected a `buffer` or an `image`")),
            }
        }
        let mut arguments = Vec::new();
        for step in steps {
            let read =
                step.paired.iter().enumerate().map(|(index, it)| self.read(it.given, step.typing(index), &it.field));
            arguments.push(read.collect::<Result<Vec<_>>>()?);
        }
        for (name, memory, field, seed) in buffers {
            let output = self.declare(&memory, seed, (&field, name), &steps[0].planned)?;
            self.plan.buffers.insert(name.clone(), output);
        }
        steps.iter().zip(arguments).try_for_each(|(step, arguments)| self.set_arguments(step, &arguments))
    }

    fn read<'g>(&mut self, given: &'g Given, parameter: Option<&Parameter>, field: &str) -> Result<Argument<'g>> {
        if let Some((pointers, parameter)) = self.pointers.as_mut().zip(parameter) {
            pointers.enter(field, &parameter.name, &parameter.data_type);
        }
        let argument = Argument::read(given, parameter, self.pointers.as_mut(), Path::Root(field))?;
        match &argument {
            Argument::Memory(new) if self.generator(new, 0).is_some() => {
                self.runtime.check_buffer_size(self.context, new.size).map_err(at(field))?;
            }
            Argument::Memory(new) => self.count_memory(new.size, field)?,
            _ => {}
        }
        Ok(argument)
    }

    /// Checks a size against the device's limit and, with all before it, the launch's.
    fn count_memory(&mut self, size: u64, field: &str) -> Result<()> {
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

    /// The entry of `buffers` that the value at `field` uses.
    fn named_buffer(&self, name: &str, field: &str) -> Result<Declared> {
        let missing = || malformed(&format!("{field}.use"), format!("`buffers` has no entry named {name}"));
        Ok(self.plan.buffers.get(name).ok_or_else(missing)?.0)
    }

    fn set_arguments(&mut self, step: &Prepared, arguments: &[Argument]) -> Result<()> {
        let (parameters, mut seeds) = (step.parameters(), Vec::new());
        let mut outputs = vec![None; step.own.map_or(parameters.len(), |own| own.names.len())];
        let mut bound = Vec::new();
        for ((argument, Paired { field, position, .. }), parameter) in
            arguments.iter().zip(&step.paired).zip(parameters)
        {
            let seed = step.own.map_or(self.memory_count, |own| own.seeds[*position]);
            seeds.push(seed);
            bound.push(match argument {
                Argument::Memory(memory) => Some(
                    outputs[*position].insert(self.declare(memory, seed, (field, &parameter.name), &step.planned)?).0,
                ),
                // WGSL's uniforms are buffers.
                Argument::Value { element, bytes } if parameter.binding.is_some() => {
                    let memory = self.create_buffer(bytes.len() as u64, Some(bytes), field)?;
                    Some(self.keep(Declared { memory, element: *element, size: bytes.len() as u64, region: None }))
                }
                Argument::Use(name, _) | Argument::Part(name, ..) => Some(self.named_buffer(name, field)?),
                _ => None,
            });
        }
        for (index, (argument, Paired { field, .. })) in arguments.iter().zip(&step.paired).enumerate() {
            if let Argument::SameAs(other) = argument {
                let field = format!("{field}.sameAs");
                let memory = step.same_as(other, Path::Root(&field))?.and_then(|other| bound[other]);
                bound[index] = Some(memory.ok_or_else(|| malformed(&field, "that argument is no buffer or image"))?);
            }
            self.set_argument(step, index, argument, bound[index])?;
        }
        let names = parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let signature = Signature { kernel: step.planned.declaration().name.clone(), names, seeds };
        self.plan.signatures.push(step.own.cloned().unwrap_or(signature));
        if self.launch.document.steps.is_none() {
            self.plan.bound = vec![None; outputs.len()];
            step.paired.iter().zip(bound).for_each(|(paired, memory)| self.plan.bound[paired.position] = memory);
            self.plan.args = outputs;
        }
        Ok(())
    }

    fn set_argument(
        &mut self,
        step: &Prepared,
        index: usize,
        argument: &Argument,
        memory: Option<Declared>,
    ) -> Result<()> {
        let field = &step.paired[index].field;
        let given = match argument {
            Argument::Value { element, .. } => *element,
            _ => memory.filter(|memory| memory.region.is_none()).and_then(|memory| memory.element),
        };
        let warning = given.map(|given| types::compare(given, &step.parameters()[index], field)).transpose()?.flatten();
        self.plan.diagnostics.extend(warning.map(|warning| warning.locate(&step.planned.compilation.sources)));
        let input = match (memory, argument) {
            (_, &Argument::Use(name, offset @ 1..)) => {
                let pointers = self.pointers.as_mut().ok_or_else(|| {
                    malformed(field, "only CUDA's pointers take an `offset` alone; add `size` for a sub-buffer")
                })?;
                ArgumentInput::Address(pointers.within(name, offset, Path::Root(field))?)
            }
            (Some(declared), &Argument::Part(_, offset, size)) => {
                let part = self.runtime.create_sub_buffer(declared.memory, 0, offset, size).map_err(at(field))?;
                ArgumentInput::Memory(self.track(part))
            }
            (Some(declared), _) => ArgumentInput::Memory(declared.memory),
            (_, Argument::Value { bytes, .. }) => ArgumentInput::Bytes(bytes),
            (_, Argument::Local(size)) => ArgumentInput::Local(*size),
            (_, Argument::Sampler(spec)) => ArgumentInput::Sampler(self.create_sampler(spec).map_err(at(field))?),
            _ => ArgumentInput::Null,
        };
        self.runtime.set_argument(step.planned.kernel, index as u32, input).map_err(at(field))
    }

    /// Makes the buffer or image at `field`, which the result calls `name`. A warning points at the kernel of `step`.
    fn declare(
        &mut self,
        new: &NewMemory,
        seed: u64,
        (field, name): (&str, &str),
        step: &PlannedStep,
    ) -> Result<Output> {
        let NewMemory { ty, is_typed, size, contents, image } = new;
        self.memory_count += 1;
        self.pointers.iter_mut().for_each(|pointers| pointers.enter(field, name, ty));
        let generator = self.generator(new, seed);
        let mut packer = Packer { seed, may_overflow: *is_typed, pointers: self.pointers.as_mut() };
        let bytes = match &generator {
            Some(generator) => generator.read(0, &mut [0], Path::Root(field)).map(|()| None)?,
            None => packer.pack(ty, contents, *size as usize, Path::Root(field))?,
        };
        let memory = match image {
            Some(spec) => self.create_image(spec, *size, bytes.as_deref(), field)?,
            None => self.create_buffer(*size, bytes.as_deref(), field)?,
        };
        self.plan.generators.extend(generator.map(|generator| (memory, generator)));
        if self.makes_fills && Contents::is_too_large(ty, *size as usize) {
            let message =
                format!("the result has `{field}` as bytes: its structs hold more than {MAX_STRUCT_NUMBERS} numbers");
            self.plan
                .diagnostics
                .push(Diagnostic::warning(step.declaration().span, message).locate(&step.compilation.sources));
        }
        let element = Census::of(ty, Members::All).slot.map(|slot| slot.scalar);
        let size = image.as_ref().map_or(*size, |spec| spec.first_level_bytes);
        let declared = self.keep(Declared { memory, element, size, region: image.as_ref().map(ImageSpec::region) });
        Ok((declared, image.as_ref().and_then(|spec| spec.result_type.clone()).unwrap_or_else(|| ty.clone())))
    }

    fn keep(&mut self, declared: Declared) -> Declared {
        self.plan.memories.push(declared);
        declared
    }
}

/// For each entry of `buffers` that is used, the first parameter that is given it by name. It may take that one's type.
fn first_uses<'a>(steps: &'a [Prepared]) -> FxHashMap<&'a str, Option<&'a Parameter>> {
    let mut uses = FxHashMap::default();
    for step in steps {
        for (index, paired) in step.paired.iter().enumerate() {
            if let Some(Given::Text(name)) = paired.given.get("use") {
                let first: &mut Option<_> = uses.entry(name.as_str()).or_default();
                // An integer that holds the buffer's address says nothing of its type.
                *first = first.or(step.typing(index).filter(|it| !matches!(it.kind, ArgumentKind::Value(_))));
            }
        }
    }
    uses
}
