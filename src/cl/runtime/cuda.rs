//! What CUDA adds to programs and kernels: variables that live in buffers, texture objects, and the size of dynamic shared
//! memory.

use std::sync::{Arc, Weak};

use super::Runtime;
use crate::enumerants::*;
use crate::error::{Code, Error, Result};
use crate::handle::{Kernel, Memory, Program};
use crate::host::HostData;
use crate::scheduler::Residence;
use crate::{error, require};
use clscope_compiler::Compilation;
use clscope_compiler::cuda::TextureDescription;
use clscope_compiler::ir::{Global, GlobalId};

/// A global of one build, and the buffer that holds it.
pub(super) struct Variable {
    program: Program,
    build: Weak<Compilation>,
    id: GlobalId,
    buffer: Memory,
    /// Whether the runtime made the buffer, and releases it with the program.
    is_ours: bool,
}

fn global_of(build: &Compilation, id: GlobalId) -> Result<&Global> {
    let global = build.module.as_ref().and_then(|module| module.globals.get(id.index()));
    global.filter(|it| it.is_per_program()).ok_or_else(|| error!(INVALID_VALUE, "the program has no such variable"))
}

impl Runtime {
    /// Sizes `extern __shared__` for the kernel's later launches.
    pub fn set_dynamic_shared(&mut self, kernel: Kernel, bytes: u32) -> Result<()> {
        self.objects.get_mut(kernel)?.dynamic_shared = Some(bytes);
        Ok(())
    }

    /// Keeps a `__device__` or `__constant__` variable of the program's first build in `buffer`, with the contents that
    /// the buffer has.
    pub fn bind_variable(&mut self, program: Program, id: GlobalId, buffer: Memory) -> Result<()> {
        let object = self.objects.get(program)?;
        let kernel = object.executables()?[0].1.first().ok_or_else(|| error!(INVALID_VALUE, "there is no kernel"))?;
        let build = kernel.compilation.clone();
        let (Global { name, size, .. }, given) = (global_of(&build, id)?, self.objects.buffer(buffer)?);
        require!(given.context == object.context, INVALID_CONTEXT, "the buffer has another context");
        require!(given.size >= u64::from(*size), INVALID_BUFFER_SIZE, "`{name}` needs {size} bytes");
        require!(self.variable_buffer(&build, id).is_none(), INVALID_OPERATION, "`{name}` has a buffer already");
        self.buffer_address(buffer, name)?;
        self.variables.push(Variable { program, build: Arc::downgrade(&build), id, buffer, is_ours: false });
        Ok(())
    }

    /// The buffer of one of the variables of a kernel's first build. It lasts as long as the program.
    pub fn variable(&mut self, kernel: Kernel, id: GlobalId) -> Result<Memory> {
        let kernel = self.objects.get(kernel)?;
        self.make_variable(kernel.program, &kernel.any_build().compilation.clone(), id)
    }

    pub(super) fn variable_buffer(&self, build: &Arc<Compilation>, id: GlobalId) -> Option<Memory> {
        let is_meant = |it: &&Variable| it.id == id && it.build.as_ptr() == Arc::as_ptr(build);
        self.variables.iter().find(is_meant).map(|variable| variable.buffer)
    }

    /// A variable's buffer, which is made with its first contents if it has none.
    pub(super) fn make_variable(&mut self, program: Program, build: &Arc<Compilation>, id: GlobalId) -> Result<Memory> {
        if let Some(buffer) = self.variable_buffer(build, id) {
            return Ok(buffer);
        }
        // All get their addresses before any gets its contents, since they may point to each other.
        let (mut family, mut next) = (vec![(id, self.allocate_variable(program, build, id)?)], 0);
        while let Some(&(id, buffer)) = family.get(next) {
            let global = global_of(build, id)?;
            let mut bytes = global.initializer.clone().unwrap_or_default();
            for relocation in &global.relocations {
                let target = match self.variable_buffer(build, relocation.target) {
                    Some(target) => target,
                    None => {
                        let target = self.allocate_variable(program, build, relocation.target)?;
                        family.push_mut((relocation.target, target)).1
                    }
                };
                let address = self.buffer_address(target, "")?.wrapping_add_signed(relocation.addend).to_le_bytes();
                let at = relocation.offset as usize;
                bytes.resize(bytes.len().max(at + address.len()), 0);
                bytes[at..][..address.len()].copy_from_slice(&address);
            }
            if !bytes.is_empty() {
                bytes.resize(self.objects[buffer].size as usize, 0);
                self.scheduler.storages.set_residence(self.objects[buffer].storage, Residence::Host(Some(bytes)));
            }
            next += 1;
        }
        Ok(family[0].1)
    }

    fn allocate_variable(&mut self, program: Program, build: &Arc<Compilation>, id: GlobalId) -> Result<Memory> {
        let Global { name, size, .. } = global_of(build, id)?;
        let buffer = self.create_buffer(self.objects[program].context, MEM_READ_WRITE, (*size).max(1).into(), None)?;
        self.variables.push(Variable { program, build: Arc::downgrade(build), id, buffer, is_ours: true });
        self.buffer_address(buffer, name).map(|_| buffer)
    }

    /// Drops the variables of the programs that have been destroyed.
    pub(super) fn release_variables(&mut self) {
        let orphans = self.variables.extract_if(.., |variable| self.objects.find(variable.program).is_none());
        for Variable { buffer, .. } in orphans.filter(|variable| variable.is_ours).collect::<Vec<_>>() {
            self.scheduler.clean_up(self.objects.release_all(buffer.0));
        }
    }

    /// A buffer whose address is the texture object, and the surface object, for these texels.
    pub fn create_texture_object(&mut self, texels: Memory, description: &TextureDescription) -> Result<Memory> {
        let (context, size) = self.objects.buffer(texels).map(|it| (it.context, it.size))?;
        description.check(size).map_err(|reason| Error::new(Code::INVALID_VALUE, reason))?;
        let words = description.descriptor(self.buffer_address(texels, "a texture")?);
        let bytes = words.map(u32::to_le_bytes).concat();
        let flags = MEM_READ_ONLY | MEM_COPY_HOST_PTR;
        let object = self.create_buffer(context, flags, bytes.len() as u64, Some(HostData::new(&&bytes[..])))?;
        self.objects[object].texture = Some((texels, *description));
        Ok(object)
    }
}
