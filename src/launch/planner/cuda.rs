//! The memory that only a CUDA launch has: its `variables`, and what its pointers lead to.

use std::sync::Arc;

use super::{Planner, Prepared};
use crate::cl::*;
use crate::compiler::cuda::variables_of;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::ir::{AddressSpace, Global, GlobalId, Module};
use crate::compiler::kernel::{Argument as Parameter, ArgumentKind, DataType, Layout, Qualifiers};
use crate::launch::argument::Argument;
use crate::launch::given::Given;
use crate::launch::malformed;
use crate::launch::plan::{Declared, PlannedStep, at};
use crate::launch::pointers::{Pointed, Target};

/// The `__device__` and `__constant__` variables that the host can set.
fn variables(module: &Module) -> impl Iterator<Item = (GlobalId, &Global, &Arc<DataType>)> {
    let globals = (0..).map(GlobalId).zip(&module.globals).filter(|(_, global)| global.is_per_program());
    globals.filter_map(|(id, global)| Some((id, global, global.data_type.as_ref()?)))
}

impl Planner<'_> {
    /// Call it once the arguments have been packed.
    pub(super) fn make_cuda_memory(&mut self, program: Program, steps: &[Prepared]) -> Result<()> {
        let (first, mut given) = (&steps[0].planned, Vec::new());
        for (name, value) in self.launch.document.variables.entries() {
            let field = format!("variables.{name}");
            let all = || variables(first.module()).filter(|_| first.declaration().cuda.is_some());
            match all().filter(|(_, global, _)| global.name == *name).collect::<Vec<_>>()[..] {
                [(id, _, ty)] => given.push((id, self.make_buffer(value, ty, (&field, name), first)?, field)),
                // A reference need not have them all, nor need each candidate of a search.
                [] if steps[0].own.is_some() || !self.launch.document.settings.0.is_empty() => {}
                [] => {
                    let names: Vec<_> = all().map(|(_, global, _)| format!("`{}`", global.name)).collect();
                    let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
                    let problem =
                        format!("no kernel uses a `__device__` or `__constant__` of this name; they use {known}");
                    return Err(malformed(&field, problem));
                }
                _ => return Err(malformed(&field, "several namespaces have a variable of this name")),
            }
        }
        self.make_pointed(first)?;
        for (id, buffer, field) in &given {
            self.runtime.bind_variable(program, *id, *buffer).map_err(at(field))?;
        }
        let mut seen: Vec<_> = given.iter().map(|(id, ..)| *id).collect();
        steps.iter().try_for_each(|step| self.add_other_variables(&step.planned, &mut seen))
    }

    /// Makes the buffer that is given at `field`, unless that uses another. The result has it under `name`.
    fn make_buffer(
        &mut self,
        given: &Given,
        ty: &Arc<DataType>,
        (field, name): (&str, &str),
        step: &PlannedStep,
    ) -> Result<Memory> {
        let pointee = Layout { size: ty.innermost_item().size, align: ty.align, numeric: None };
        let parameter = Parameter {
            name: name.to_owned(),
            type_name: ty.name.clone(),
            kind: ArgumentKind::Pointer { space: AddressSpace::Global, pointee },
            data_type: ty.clone(),
            qualifiers: Qualifiers::default(),
            binding: None,
            span: step.declaration().span,
        };
        match self.read(given, Some(&parameter), field)? {
            Argument::Memory(memory) if memory.image.is_none() => {
                // By its name, so that a reference gets the same numbers whatever the order of its parameters.
                let seed = name.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
                let output = self.declare(&memory, seed, (field, name), step)?;
                let key = if self.plan.buffers.contains_key(name) { field } else { name };
                Ok(self.plan.buffers.entry(key.to_owned()).insert_entry(output).get().0.memory)
            }
            Argument::Use(name, 0) => Ok(self.named_buffer(name, field)?.memory),
            _ => Err(malformed(field, "expected a buffer's contents, or `use`")),
        }
    }

    /// Makes all that has been pointed to, which may point to more.
    fn make_pointed(&mut self, step: &PlannedStep) -> Result<()> {
        let mut made: Vec<(u64, Memory)> = Vec::new();
        while let Some(next) = self.pointers.as_mut().and_then(|pointers| pointers.pointed.get_mut(made.len())) {
            let Pointed { name, field, address, target } = next;
            let (name, field, address) = (name.clone(), field.clone(), *address);
            let memory = match target {
                Target::Buffer(given, ty) => {
                    let (given, ty) = (std::mem::take(given), ty.clone());
                    self.make_buffer(&given, &ty, (&field, &name), step)?
                }
                Target::Named => self.named_buffer(&name, &field)?.memory,
                &mut Target::Texture(description, texels) => {
                    let texels = made[made.partition_point(|&(earlier, _)| earlier < texels)].1;
                    let object = self.runtime.create_texture_object(texels, &description).map_err(at(&field))?;
                    self.track(object)
                }
            };
            self.runtime.set_buffer_address(memory, address, &name).map_err(at(&field))?;
            made.push((address, memory));
        }
        Ok(())
    }

    /// Of the variables that a step uses and the launch does not give, adds those that it can write to the result, and
    /// warns of those that the host program would fill.
    fn add_other_variables(&mut self, step: &PlannedStep, seen: &mut Vec<GlobalId>) -> Result<()> {
        let used = step.declaration().cuda.as_ref().map(|_| variables_of(step.module(), step.index, &|_| false));
        for (id, global, ty) in variables(step.module()) {
            if !used.iter().flatten().any(|&other| other == id) || seen.contains(&id) {
                continue;
            }
            seen.push(id);
            let Global { name, span, size, .. } = global;
            if global.initializer.is_none() {
                let warning =
                    Diagnostic::warning(*span, format!("`{name}` is all zeros, since no host code runs to fill it"))
                        .with_hint(format!(r#"give its contents in the launch, as "variables": {{ "{name}": … }}"#));
                self.plan.diagnostics.push(warning.locate(&step.compilation.sources));
            }
            if global.space == AddressSpace::Global && *size > 0 {
                self.count_memory((*size).into(), &format!("variables.{name}"))?;
                let memory = self.runtime.variable(step.kernel, id)?;
                let declared = self.keep(Declared { memory, element: None, size: (*size).into(), region: None });
                self.plan.buffers.entry(name.clone()).or_insert((declared, ty.clone()));
            }
        }
        Ok(())
    }
}
