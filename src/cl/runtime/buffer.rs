//! Creating buffers and sub-buffers, and sharing them with the application.

use super::Runtime;
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Context, Device, Memory};
use crate::host::{HostData, gather};
use crate::object::memory::{MemoryObject, check_flags};
use crate::{error, require};
use clscope_backend::{Command, External};

impl Runtime {
    /// `clCreateBuffer`. Without `host` it is all zero.
    pub fn create_buffer(&mut self, context: Context, flags: u64, size: u64, host: Option<HostData>) -> Result<Memory> {
        self.objects.get(context)?;
        check_flags(flags)?;
        self.check_buffer_size(context, size)?;
        check_host_data(flags, host.as_ref(), size)?;
        let contents = host.as_ref().map(|host| gather(host.memory, std::iter::once(0..size))).transpose()?;
        let buffer = MemoryObject::new(context, flags, self.scheduler.storages.add(size, contents), size);
        self.add_memory(buffer, host)
    }

    /// `clCreateBufferWithProperties` and `clCreateImageWithProperties`, where `create` makes the object. The list must
    /// be empty, since only extensions that we lack define a property.
    pub fn create_with_properties(
        &mut self,
        properties: Option<&[(u64, u64)]>,
        create: impl FnOnce(&mut Self) -> Result<Memory>,
    ) -> Result<Memory> {
        if let Some([(name, _), ..]) = properties {
            return Err(error!(INVALID_PROPERTY, "{name:#x} is not a property of a memory object"));
        }
        let memory = create(self)?;
        self.objects[memory].properties = properties.map(<[_]>::to_vec);
        Ok(memory)
    }

    /// `clCreateSubBuffer`
    pub fn create_sub_buffer(&mut self, buffer: Memory, flags: u64, origin: u64, size: u64) -> Result<Memory> {
        let parent = self.objects.buffer(buffer)?;
        require!(parent.parent.is_none(), INVALID_MEM_OBJECT, "a sub-buffer cannot be divided; use its parent");
        require!(size > 0, INVALID_BUFFER_SIZE, "a sub-buffer cannot be empty");
        require!(
            origin.checked_add(size).is_some_and(|end| end <= parent.size),
            INVALID_VALUE,
            "{size} bytes at offset {origin} do not fit in a buffer of {} bytes",
            parent.size
        );
        let sub_buffer = parent.view(buffer, flags, origin, size)?;
        let devices = &self.objects[parent.context].devices;
        if !devices.iter().any(|device| self.objects.check_alignment(&sub_buffer, *device).is_ok()) {
            self.objects.check_alignment(&sub_buffer, devices[0])?;
        }
        self.add_memory(sub_buffer, None)
    }

    /// A buffer that is the application's own object on `device`'s back end, with no copy.
    pub fn import_buffer(
        &mut self,
        context: Context,
        device: Option<Device>,
        flags: u64,
        size: u64,
        buffer: External,
    ) -> Result<Memory> {
        let device = self.objects.choose_device(device, &self.objects.get(context)?.devices, "context")?;
        check_flags(flags)?;
        check_host_data(flags, None, size)?;
        self.check_buffer_size(context, size)?;
        let engine = self.objects[device].engine;
        let memory = self.scheduler.storages.add(size, None);
        self.scheduler.storages.pin(memory, engine);
        self.scheduler.engines.submit_for_storage(engine, memory, Command::Import { memory, size, buffer });
        self.add_memory(MemoryObject::new(context, flags, memory, size), None)
    }

    /// The back end's own object behind a buffer or image, which from now on stays on `device`.
    pub fn export_memory(&mut self, memory: Memory, device: Option<Device>) -> Result<External> {
        let &MemoryObject { context, storage, .. } = self.objects.get(memory)?;
        let device = self.objects.choose_device(device, &self.objects[context].devices, "context")?;
        let engine = self.objects[device].engine;
        require!(
            self.scheduler.storages.is_within_reach(storage, engine),
            INVALID_OPERATION,
            "the memory is on another device; migrate it to {} first",
            self.objects[device].id()
        );
        self.scheduler.storages.move_towards(engine, storage, &mut self.scheduler.engines)?;
        self.scheduler.storages.pin(storage, engine);
        self.scheduler.engines[engine]
            .backend
            .export(storage)
            .ok_or_else(|| error!(MEM_OBJECT_ALLOCATION_FAILURE, "the device has no memory to share"))
    }

    pub fn check_buffer_size(&self, context: Context, size: u64) -> Result<()> {
        let limit = self.objects.largest_limit(context, "CL_DEVICE_MAX_MEM_ALLOC_SIZE");
        require!(size > 0, INVALID_BUFFER_SIZE, "a buffer cannot be empty");
        require!(
            size <= limit,
            INVALID_BUFFER_SIZE,
            "{size} bytes are more than CL_DEVICE_MAX_MEM_ALLOC_SIZE, {limit}"
        );
        Ok(())
    }

    pub(super) fn add_memory(&mut self, mut memory: MemoryObject, host: Option<HostData>) -> Result<Memory> {
        if let Some(host) = host.filter(|_| memory.flags & MEM_USE_HOST_PTR != 0) {
            memory.host_address = host.address;
        }
        let parent = memory.parent.map_or(memory.context.0, |parent| parent.0);
        self.objects.insert(memory, Some(parent))
    }
}

pub(super) fn check_host_data(flags: u64, host: Option<&HostData>, needed: u64) -> Result<()> {
    require!(
        host.is_some() == (flags & (MEM_USE_HOST_PTR | MEM_COPY_HOST_PTR) != 0),
        INVALID_HOST_PTR,
        "host data must be given exactly when the flags have CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR"
    );
    let given = host.map_or(needed, |host| host.memory.size());
    require!(given >= needed, INVALID_HOST_PTR, "the host data has {given} bytes, but {needed} are needed");
    Ok(())
}
