//! `clSetKernelArg`. A kernel does not retain its arguments, so a launch checks them again.

use super::{Runtime, wgsl};
use crate::enumerants::*;
use crate::error::{Code, Error, Result};
use crate::handle::{Context, Handle, Kernel, Memory, Queue, Sampler};
use crate::host::HostBytes;
use crate::number::{Number, Scalar};
use crate::object::kernel::{Setting, describe};
use crate::{error, require};
use clscope_backend::ArgumentValue;
use clscope_compiler::builtins::{Access, ImageKind};
use clscope_compiler::ir::AddressSpace;
use clscope_compiler::kernel::{Argument, ArgumentKind, Layout};

#[derive(Clone, Copy, Debug)]
pub enum ArgumentInput<'a> {
    /// A buffer or an image.
    Memory(Memory),
    /// A null `global` or `constant` pointer.
    Null,
    /// A CUDA pointer, as a device address. It need not be in any buffer.
    Address(u64),
    /// The size of a `local` argument, in bytes.
    Local(u64),
    Sampler(Sampler),
    /// A by-value argument, as the device lays it out.
    Bytes(&'a [u8]),
    /// A scalar or a vector's lanes, to be converted to the declared type.
    Numbers(&'a [Number]),
}

impl ArgumentInput<'_> {
    fn noun(self) -> &'static str {
        match self {
            ArgumentInput::Memory(_) => "a memory object",
            ArgumentInput::Null => "null",
            ArgumentInput::Address(_) => "an address",
            ArgumentInput::Local(_) => "a size of local memory",
            ArgumentInput::Sampler(_) => "a sampler",
            ArgumentInput::Bytes(_) | ArgumentInput::Numbers(_) => "a value",
        }
    }
}

impl Runtime {
    /// `clSetKernelArg`
    pub fn set_argument(&mut self, kernel: Kernel, index: u32, input: ArgumentInput) -> Result<()> {
        let object = self.objects.get(kernel)?;
        let argument = object.argument(index)?;
        let takes_addresses = object.declaration().cuda.is_some() || !matches!(input, ArgumentInput::Address(_));
        require!(takes_addresses, INVALID_ARG_VALUE, "only a CUDA kernel takes a device address");
        let setting =
            self.setting(object.context, argument, input).map_err(|error| error.within(&describe(index, argument)))?;
        self.objects[kernel].settings[index as usize] = Some(setting);
        Ok(())
    }

    /// `clSetKernelArg` as C calls it, where the declaration says what `size` bytes at `value` are. A `value` with no
    /// bytes is a null pointer, and `handle_at` gives the handle that a pointer stands for.
    pub fn set_raw_argument(
        &mut self,
        kernel: Kernel,
        index: u32,
        size: usize,
        value: &dyn HostBytes,
        handle_at: &dyn Fn(usize) -> Handle,
    ) -> Result<()> {
        let argument = self.objects.get(kernel)?.argument(index)?;
        let bytes = raw_bytes(argument.kind, size, value).map_err(|error| error.within(&describe(index, argument)))?;
        let address = bytes.first_chunk().copied().map_or(0, usize::from_ne_bytes);
        let input = match argument.kind {
            ArgumentKind::Value(_) => ArgumentInput::Bytes(&bytes),
            ArgumentKind::Sampler => ArgumentInput::Sampler(handle_at(address).into()),
            ArgumentKind::Pointer { space: AddressSpace::Local, .. } => ArgumentInput::Local(size as u64),
            _ if address == 0 => ArgumentInput::Null,
            _ => ArgumentInput::Memory(handle_at(address).into()),
        };
        self.set_argument(kernel, index, input)
    }

    fn setting(&self, context: Context, argument: &Argument, input: ArgumentInput) -> Result<Setting> {
        use {ArgumentInput as Input, ArgumentKind as Kind};
        match (argument.kind, input) {
            (Kind::Pointer { space: AddressSpace::Local, .. }, Input::Local(size)) => {
                require!(size > 0, INVALID_ARG_SIZE, "local memory cannot have a size of 0");
                Ok(Setting::Local(size))
            }
            (Kind::Pointer { space: AddressSpace::Local, .. }, _) => {
                Err(error!(INVALID_ARG_VALUE, "a local pointer takes only a size in bytes, as {{ local: 1024 }}"))
            }
            (Kind::Pointer { .. }, Input::Null) => {
                require!(argument.binding.is_none(), INVALID_ARG_VALUE, "WGSL has no null pointers; give a buffer");
                Ok(Setting::Null)
            }
            (Kind::Pointer { .. }, Input::Address(address)) => Ok(Setting::Address(address)),
            (Kind::Pointer { .. }, Input::Memory(memory)) => {
                let buffer = self.objects.buffer(memory)?;
                require!(buffer.context == context, INVALID_CONTEXT, "the buffer has another context");
                wgsl::check_binding_size(argument, buffer.size)?;
                Ok(Setting::Memory(memory))
            }
            (Kind::Pointer { .. }, _) => {
                Err(error!(INVALID_MEM_OBJECT, "it takes a buffer or null, not {}", input.noun()))
            }
            (Kind::Image { kind, access }, Input::Memory(memory)) => {
                wgsl::check_texture(argument, self.objects.image(memory)?.1)?;
                self.check_image_argument(context, memory, kind, access)?;
                Ok(Setting::Memory(memory))
            }
            (Kind::Image { .. }, _) => Err(error!(INVALID_MEM_OBJECT, "it takes an image, not {}", input.noun())),
            (Kind::Sampler, Input::Sampler(sampler)) => {
                require!(
                    self.objects.get(sampler)?.context == context,
                    INVALID_CONTEXT,
                    "the sampler has another context"
                );
                wgsl::check_sampler(argument, self.objects[sampler].bits)?;
                Ok(Setting::Sampler(sampler))
            }
            (Kind::Sampler, _) => Err(error!(INVALID_SAMPLER, "it takes a sampler, not {}", input.noun())),
            (Kind::Value(layout), _) => bytes_of(layout, input).map(Setting::Bytes),
        }
    }

    fn check_image_argument(&self, context: Context, memory: Memory, kind: ImageKind, access: Access) -> Result<()> {
        let (object, image) = self.objects.image(memory)?;
        require!(object.context == context, INVALID_CONTEXT, "the image has another context");
        require!(
            image.kind == kind,
            INVALID_MEM_OBJECT,
            "it cannot take a {} of {}",
            spell(image.image_type),
            image.format
        );
        let (reads, writes) = (access != Access::WriteOnly, access != Access::ReadOnly);
        require!(
            !reads || object.flags & MEM_WRITE_ONLY == 0,
            INVALID_ARG_VALUE,
            "the kernel may read it, but the image is CL_MEM_WRITE_ONLY"
        );
        require!(
            !writes || object.flags & MEM_READ_ONLY == 0,
            INVALID_ARG_VALUE,
            "the kernel may write it, but the image is CL_MEM_READ_ONLY"
        );
        Ok(())
    }

    /// A setting as a back end takes it.
    pub(super) fn argument_value(&self, queue: Queue, setting: &Setting) -> Result<ArgumentValue> {
        Ok(match setting {
            Setting::Memory(memory) => {
                let object = self.objects.get(*memory)?;
                self.objects.check_operand(queue, object)?;
                match object.image {
                    Some(image) => {
                        self.check_image_on(queue, &image)?;
                        ArgumentValue::Image(object.range(), image.description())
                    }
                    None => ArgumentValue::Buffer(object.range()),
                }
            }
            // Linking replaces an address.
            Setting::Null | Setting::Address(_) => ArgumentValue::Null,
            Setting::Local(size) => ArgumentValue::Local(u32::try_from(*size).unwrap_or(u32::MAX)),
            Setting::Sampler(sampler) => ArgumentValue::Sampler(self.objects.get(*sampler)?.bits),
            Setting::Bytes(bytes) => ArgumentValue::Bytes(bytes.clone()),
        })
    }
}

/// Reads what C passes, once its size is known to be right. Empty where a null pointer is allowed and given.
fn raw_bytes(kind: ArgumentKind, size: usize, value: &dyn HostBytes) -> Result<Vec<u8>> {
    let is_null = value.size() == 0;
    if let ArgumentKind::Pointer { space: AddressSpace::Local, .. } = kind {
        require!(is_null, INVALID_ARG_VALUE, "a local pointer takes a size and a NULL value");
        return Ok(Vec::new());
    }
    require!(!is_null || kind != ArgumentKind::Sampler, INVALID_SAMPLER, "the value is NULL");
    require!(!is_null || !matches!(kind, ArgumentKind::Value(_)), INVALID_ARG_VALUE, "the value is NULL");
    let expected = if let ArgumentKind::Value(layout) = kind { layout.size as usize } else { size_of::<usize>() };
    require!(size == expected, INVALID_ARG_SIZE, "it has {expected} bytes, not {size}");
    let mut bytes = vec![0; if is_null { 0 } else { size }];
    if !is_null {
        value.read(0, &mut bytes);
    }
    Ok(bytes)
}

fn bytes_of(layout: Layout, input: ArgumentInput) -> Result<Vec<u8>> {
    let numeric =
        layout.numeric.and_then(|(element, lanes)| Some((Scalar::from_element(element)?, usize::from(lanes))));
    match (input, numeric) {
        (ArgumentInput::Bytes(bytes), _) => {
            let hint =
                if numeric.is_some_and(|(_, lanes)| lanes == 3) { "; a 3-vector has the size of 4 lanes" } else { "" };
            require!(
                bytes.len() == layout.size as usize,
                INVALID_ARG_SIZE,
                "it has {} bytes, not {}{hint}",
                layout.size,
                bytes.len()
            );
            Ok(bytes.to_vec())
        }
        (ArgumentInput::Numbers(numbers), Some((scalar, lanes))) => {
            scalar.encode_vector(lanes, numbers).map_err(|reason| Error::new(Code::INVALID_ARG_VALUE, reason))
        }
        (ArgumentInput::Numbers(_), None) => {
            Err(error!(INVALID_ARG_VALUE, "it is not a scalar or vector; give its {} bytes", layout.size))
        }
        _ => Err(error!(INVALID_ARG_VALUE, "it takes a value, not {}", input.noun())),
    }
}
