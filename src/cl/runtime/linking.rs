//! Gives the dispatch of a CUDA kernel all the memory that it can reach, as the further arguments of `cuda::link`.

use rustc_hash::FxHashSet;

use super::Runtime;
use crate::error::Result;
use crate::handle::{Context, Kernel, Memory, Queue};
use crate::object::built_kernel::BuiltKernel;
use crate::object::kernel::Setting;
use clscope_backend::{ArgumentValue, Dispatch};
use clscope_compiler::cuda::{AddressTable, Linkage, Reach, TextureRead, pointer_fields, variables_of};
use clscope_compiler::kernel::{ArgumentKind, KnownTexture};

/// No access is wider.
const MAX_STRIDE: u32 = 16;

/// A launch's [`Linkage`], and what to pass for each argument of the linked kernel but its table.
struct Linked {
    linkage: Linkage,
    settings: Vec<Setting>,
}

impl Runtime {
    /// The buffers that a launch of the kernel would reach, with its arguments as they are now set.
    pub fn reachable_buffers(&mut self, kernel: Kernel) -> Result<Vec<Memory>> {
        let built = self.objects.get(kernel)?.builds[0].1.clone();
        let (settings, mut seen) = (self.link(kernel, &built)?.settings, FxHashSet::default());
        Ok(settings.iter().filter_map(Setting::memory).filter(|&memory| seen.insert(memory)).collect())
    }

    /// Replaces the kernel and arguments of `dispatch`, if it needs more than its own. Gives its memory objects then.
    pub(super) fn link_dispatch(
        &mut self,
        (queue, kernel): (Queue, Kernel),
        built: &BuiltKernel,
        dispatch: &mut Dispatch,
    ) -> Result<Option<Vec<Memory>>> {
        let Linked { linkage, settings } = self.link(kernel, built)?;
        let has_address = |setting: &Setting| setting.memory().is_some_and(|it| self.objects[it].address.is_some());
        let arguments = &built.declaration().arguments;
        let has_pointers = arguments.iter().any(|it| it.data_type.holds_pointer()) || built.reads_textures();
        let is_address = |setting: &Option<Setting>| matches!(setting, Some(Setting::Address(_)));
        let has_addresses = settings.iter().any(has_address) || self.objects[kernel].settings.iter().any(is_address);
        if linkage == Linkage::default() && !has_pointers && !has_addresses {
            return Ok(None);
        }
        (dispatch.compilation, dispatch.kernel) = (built.linked(&linkage), 0);
        let mut entries = Vec::new();
        for (setting, argument) in settings.iter().zip(&dispatch.declaration().arguments) {
            entries.push(match setting.memory() {
                Some(buffer) => [self.buffer_address(buffer, &argument.name)?, self.objects[buffer].size],
                None => [0; 2],
            });
        }
        let values = settings.iter().map(|setting| self.argument_value(queue, setting));
        let table = ArgumentValue::Bytes(AddressTable::encode(entries.into_iter()));
        dispatch.arguments = values.chain([Ok(table)]).collect::<Result<_>>()?;
        Ok(Some(settings.iter().filter_map(Setting::memory).collect()))
    }

    fn link(&mut self, kernel: Kernel, built: &BuiltKernel) -> Result<Linked> {
        let (object, declaration) = (&self.objects[kernel], built.declaration());
        let (context, program) = (object.context, object.program);
        let mut settings: Vec<_> = object.settings.iter().map(|it| it.clone().unwrap_or(Setting::Null)).collect();
        let alignment = |kind| if let ArgumentKind::Pointer { pointee, .. } = kind { pointee.align } else { 1 };
        let mut alignments: Vec<u32> = declaration.arguments.iter().map(|it| alignment(it.kind)).collect();
        for field in pointer_fields(declaration) {
            settings.push(Setting::Address(address_in(&settings[field.argument], field.offset)));
            alignments.push(field.item.align);
        }

        let has_dynamic_shared = declaration.cuda.as_ref().is_some_and(|cuda| cuda.has_dynamic_shared);
        let dynamic_shared = object.dynamic_shared.filter(|_| has_dynamic_shared);
        let mut linkage = Linkage { dynamic_shared, ..Linkage::default() };
        for (index, alignment) in alignments.into_iter().enumerate() {
            let Setting::Address(address) = settings[index] else { continue };
            // An address in no buffer is that far past null.
            let (buffer, offset) = self.buffer_near(context, address).unzip();
            settings[index] = buffer.map_or(Setting::Null, Setting::Memory);
            let offset = offset.unwrap_or(address as i64);
            if offset != 0 {
                let stride_bits = (offset | i64::from(alignment.clamp(1, MAX_STRIDE))).trailing_zeros();
                linkage.moved.push((index, 1 << stride_bits));
                settings.push(Setting::Bytes((offset >> stride_bits).to_le_bytes().into()));
            }
        }

        let build = &built.compilation;
        linkage.variables = variables_of(built.module(), built.index, &|id| self.variable_buffer(build, id).is_some());
        for &id in &linkage.variables {
            settings.push(Setting::Memory(self.make_variable(program, build, id)?));
        }

        let passed: FxHashSet<_> = settings.iter().filter_map(Setting::memory).collect();
        let mut others: Vec<_> = self.addressed_buffers(context).filter(|it| !passed.contains(&it.0)).collect();
        match if others.is_empty() { Reach::Nothing } else { built.reach(&linkage) } {
            Reach::Nothing => others.clear(),
            Reach::Textures => {
                let texels: FxHashSet<_> = others.iter().filter_map(|it| Some(self.objects[it.0].texture?.0)).collect();
                others.retain(|(buffer, _)| texels.contains(buffer) || self.objects[*buffer].texture.is_some());
            }
            Reach::Anything => {}
        }
        linkage.reached = others.iter().map(|(_, name)| name.clone()).collect();
        settings.extend(others.iter().map(|&&(buffer, _)| Setting::Memory(buffer)));
        if built.reads_textures() {
            let known = |read| self.known_texture(context, read, &settings);
            linkage.textures = built.texture_reads().iter().filter_map(known).collect();
        }
        Ok(Linked { linkage, settings })
    }

    fn known_texture(&self, context: Context, read: &TextureRead, settings: &[Setting]) -> Option<KnownTexture> {
        let TextureRead { argument, offset, .. } = *read;
        let (object, 0) = self.buffer_near(context, address_in(&settings[argument], offset))? else { return None };
        let (buffer, description) = self.objects[object].texture?;
        let texels = settings.iter().rposition(|setting| setting.memory() == Some(buffer))?;
        Some(KnownTexture { argument, offset, texels, descriptor: description.descriptor(0) })
    }
}

/// The eight bytes at `offset` in a by-value argument.
fn address_in(setting: &Setting, offset: u32) -> u64 {
    let bytes = if let Setting::Bytes(bytes) = setting { &bytes[..] } else { &[] };
    bytes.get(offset as usize..).and_then(|bytes| bytes.first_chunk().copied()).map_or(0, u64::from_le_bytes)
}
