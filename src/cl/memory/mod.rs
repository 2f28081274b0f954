//! Buffers, sub-buffers and images. Each is a range of a [`storage::Storage`], which sub-buffers share with their parent.

mod format;
mod host;
mod image;
mod storage;

pub use format::ImageFormat;
pub use host::{HostBytes, HostData, HostMemory, SharedBytes};
pub(super) use host::{gather, require_reach, scatter};
pub(super) use image::Image;
pub use image::ImageShape;
pub(super) use storage::{Residence, Storages};

use super::constants::*;
use super::queue::Mapped;
use super::{Context, Device, Memory, Result, Runtime, error, require};
use clscope_backend::{Command, External, MemoryId, MemoryRange};

const KERNEL_ACCESS: u64 = MEM_READ_WRITE | MEM_WRITE_ONLY | MEM_READ_ONLY;
const HOST_ACCESS: u64 = MEM_HOST_WRITE_ONLY | MEM_HOST_READ_ONLY | MEM_HOST_NO_ACCESS;
const HOST_POINTER: u64 = MEM_USE_HOST_PTR | MEM_ALLOC_HOST_PTR | MEM_COPY_HOST_PTR;

pub(super) struct MemoryObject {
    pub context: Context,
    pub flags: u64,
    pub storage: MemoryId,
    /// Where it starts in its storage.
    pub offset: u64,
    pub size: u64,
    /// The buffer of a sub-buffer, or of an image that was made from one.
    pub parent: Option<Memory>,
    pub image: Option<Image>,
    /// `CL_MEM_HOST_PTR`
    pub host_address: u64,
    pub mappings: Vec<Mapped>,
    /// `CL_MEM_PROPERTIES`
    pub properties: Option<Vec<(u64, u64)>>,
}

impl MemoryObject {
    fn new(context: Context, flags: u64, storage: MemoryId, size: u64) -> Self {
        let flags = if flags == 0 { MEM_READ_WRITE } else { flags };
        Self {
            context,
            flags,
            storage,
            offset: 0,
            size,
            parent: None,
            image: None,
            host_address: 0,
            mappings: Vec::new(),
            properties: None,
        }
    }

    pub fn range(&self) -> MemoryRange {
        MemoryRange { memory: self.storage, offset: self.offset, size: self.size }
    }

    pub fn require_host_access(&self, reads: bool, writes: bool) -> Result<()> {
        let forbidden = |flag: u64| self.flags & (flag | MEM_HOST_NO_ACCESS) != 0;
        require!(
            !(reads && forbidden(MEM_HOST_WRITE_ONLY)),
            INVALID_OPERATION,
            "the host cannot read memory created with CL_MEM_HOST_WRITE_ONLY or CL_MEM_HOST_NO_ACCESS"
        );
        require!(
            !(writes && forbidden(MEM_HOST_READ_ONLY)),
            INVALID_OPERATION,
            "the host cannot write memory created with CL_MEM_HOST_READ_ONLY or CL_MEM_HOST_NO_ACCESS"
        );
        Ok(())
    }

    /// A view of part of this buffer, which may only narrow its access.
    fn view(&self, this: Memory, flags: u64, offset: u64, size: u64) -> Result<Self> {
        check_flags(flags)?;
        require!(flags & HOST_POINTER == 0, INVALID_VALUE, "the CL_MEM_*_HOST_PTR flags are inherited from the buffer");
        let (kernel, host) = (self.flags & KERNEL_ACCESS, self.flags & HOST_ACCESS);
        require!(
            [0, MEM_READ_WRITE].contains(&kernel) || [0, kernel].contains(&(flags & KERNEL_ACCESS)),
            INVALID_VALUE,
            "the flags give kernels an access that the buffer does not"
        );
        require!(
            host == 0 || [0, host, MEM_HOST_NO_ACCESS].contains(&(flags & HOST_ACCESS)),
            INVALID_VALUE,
            "the flags give the host an access that the buffer does not"
        );
        let unset = [KERNEL_ACCESS, HOST_ACCESS, HOST_POINTER].into_iter().filter(|group| flags & group == 0);
        Ok(Self {
            offset: self.offset + offset,
            parent: Some(this),
            host_address: if self.host_address == 0 { 0 } else { self.host_address + offset },
            ..Self::new(self.context, flags | self.flags & unset.sum::<u64>(), self.storage, size)
        })
    }
}

impl Runtime {
    /// `clCreateBuffer`. Without `host` it is all zero.
    pub fn create_buffer(&mut self, context: Context, flags: u64, size: u64, host: Option<HostData>) -> Result<Memory> {
        self.objects.get(context)?;
        check_flags(flags)?;
        self.check_buffer_size(context, size)?;
        check_host_data(flags, host.as_ref(), size)?;
        let contents = host.as_ref().map(|host| host::gather(host.memory, std::iter::once(0..size))).transpose()?;
        let buffer = MemoryObject::new(context, flags, self.storages.add(size, contents), size);
        self.add_memory(buffer, host)
    }

    /// What `clCreateBufferWithProperties` and `clCreateImageWithProperties` add to `create`. Only extensions that we
    /// lack define a property.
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
        let parent = self.buffer(buffer)?;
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
        if !devices.iter().any(|device| self.check_alignment(&sub_buffer, *device).is_ok()) {
            self.check_alignment(&sub_buffer, devices[0])?;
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
        let device = self.choose_device(device, &self.objects.get(context)?.devices, "context")?;
        check_flags(flags)?;
        check_host_data(flags, None, size)?;
        self.check_buffer_size(context, size)?;
        let engine = self.engine(device)?;
        let memory = self.storages.add(size, None);
        self.storages.pin(memory, engine);
        self.submit_for_storage(engine, memory, Command::Import { memory, size, buffer });
        self.add_memory(MemoryObject::new(context, flags, memory, size), None)
    }

    /// The back end's own object behind a buffer or image, which from now on stays on `device`.
    pub fn export_memory(&mut self, memory: Memory, device: Option<Device>) -> Result<External> {
        let &MemoryObject { context, storage, .. } = self.objects.get(memory)?;
        let device = self.choose_device(device, &self.objects[context].devices, "context")?;
        let engine = self.engine(device)?;
        require!(
            self.storages.is_within_reach(storage, engine),
            INVALID_OPERATION,
            "the memory is on another device; migrate it to {} first",
            self.objects[device].id()
        );
        self.bring(storage, engine)?;
        self.storages.pin(storage, engine);
        self.scheduler
            .export(engine, storage)
            .ok_or_else(|| error!(MEM_OBJECT_ALLOCATION_FAILURE, "the device has no memory to share"))
    }

    pub(super) fn buffer(&self, buffer: Memory) -> Result<&MemoryObject> {
        let object = self.objects.get(buffer)?;
        require!(object.image.is_none(), INVALID_MEM_OBJECT, "this call takes a buffer, but was given an image");
        Ok(object)
    }

    pub(super) fn check_alignment(&self, memory: &MemoryObject, device: Device) -> Result<()> {
        if memory.offset == 0 {
            return Ok(());
        }
        let (device, origin) = (&self.objects[device], memory.offset);
        let alignment = (device.reported("CL_DEVICE_MEM_BASE_ADDR_ALIGN") / 8).max(1);
        require!(
            origin.is_multiple_of(alignment),
            MISALIGNED_SUB_BUFFER_OFFSET,
            "a sub-buffer on {} must start at a multiple of {alignment} bytes, not at {origin}",
            device.id()
        );
        Ok(())
    }

    pub fn check_buffer_size(&self, context: Context, size: u64) -> Result<()> {
        let limit = self.largest_limit(context, "CL_DEVICE_MAX_MEM_ALLOC_SIZE");
        require!(size > 0, INVALID_BUFFER_SIZE, "a buffer cannot be empty");
        require!(
            size <= limit,
            INVALID_BUFFER_SIZE,
            "{size} bytes are more than CL_DEVICE_MAX_MEM_ALLOC_SIZE, {limit}"
        );
        Ok(())
    }

    fn add_memory(&mut self, mut memory: MemoryObject, host: Option<HostData>) -> Result<Memory> {
        if let Some(host) = host.filter(|_| memory.flags & MEM_USE_HOST_PTR != 0) {
            memory.host_address = host.address;
        }
        let parent = memory.parent.map_or(memory.context.0, |parent| parent.0);
        self.objects.insert(memory, Some(parent))
    }
}

fn check_flags(flags: u64) -> Result<()> {
    let unknown = flags & !(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER);
    require!(unknown == 0, INVALID_VALUE, "{unknown:#x} is not among the CL_MEM_* flags");
    let exclusive = [
        (KERNEL_ACCESS, "CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY and CL_MEM_READ_ONLY"),
        (HOST_ACCESS, "the CL_MEM_HOST_* flags"),
        (MEM_USE_HOST_PTR | MEM_ALLOC_HOST_PTR, "CL_MEM_USE_HOST_PTR and CL_MEM_ALLOC_HOST_PTR"),
        (MEM_USE_HOST_PTR | MEM_COPY_HOST_PTR, "CL_MEM_USE_HOST_PTR and CL_MEM_COPY_HOST_PTR"),
    ];
    for (group, names) in exclusive {
        require!((flags & group).count_ones() <= 1, INVALID_VALUE, "give only one of {names}");
    }
    Ok(())
}

fn check_host_data(flags: u64, host: Option<&HostData>, needed: u64) -> Result<()> {
    require!(
        host.is_some() == (flags & (MEM_USE_HOST_PTR | MEM_COPY_HOST_PTR) != 0),
        INVALID_HOST_PTR,
        "host data must be given exactly when the flags have CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR"
    );
    let given = host.map_or(needed, |host| host.memory.size());
    require!(given >= needed, INVALID_HOST_PTR, "the host data has {given} bytes, but {needed} are needed");
    Ok(())
}
