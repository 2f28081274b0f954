//! A memory object: a buffer, a sub-buffer or an image. Each is a range of a *storage*, the allocation that a sub-buffer
//! shares with its parent.

use super::image::Image;
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Context, Memory};
use crate::require;
use clscope_backend::{MemoryId, MemoryRange, Region};
use clscope_compiler::cuda::TextureDescription;

const KERNEL_ACCESS: u64 = MEM_READ_WRITE | MEM_WRITE_ONLY | MEM_READ_ONLY;
const HOST_ACCESS: u64 = MEM_HOST_WRITE_ONLY | MEM_HOST_READ_ONLY | MEM_HOST_NO_ACCESS;
const HOST_POINTER: u64 = MEM_USE_HOST_PTR | MEM_ALLOC_HOST_PTR | MEM_COPY_HOST_PTR;

pub struct MemoryObject {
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
    /// Where CUDA's pointers find it. A sub-buffer has none of its own.
    pub address: Option<u64>,
    /// If it is a texture object, the buffer of its texels and what it says of them.
    pub texture: Option<(Memory, TextureDescription)>,
    pub mappings: Vec<Mapped>,
    /// `CL_MEM_PROPERTIES`
    pub properties: Option<Vec<(u64, u64)>>,
}

/// A region that is mapped for the host, until it is unmapped.
#[derive(Clone, Copy)]
pub struct Mapped {
    pub address: u64,
    pub device_rows: Region,
    pub host_rows: Region,
    pub is_written: bool,
}

impl MemoryObject {
    pub fn new(context: Context, flags: u64, storage: MemoryId, size: u64) -> Self {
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
            address: None,
            texture: None,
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
    pub fn view(&self, this: Memory, flags: u64, offset: u64, size: u64) -> Result<Self> {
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
        let inherited = [KERNEL_ACCESS, HOST_ACCESS, HOST_POINTER].into_iter().filter(|group| flags & group == 0);
        Ok(Self {
            offset: self.offset + offset,
            parent: Some(this),
            host_address: if self.host_address == 0 { 0 } else { self.host_address + offset },
            ..Self::new(self.context, flags | (self.flags & inherited.sum::<u64>()), self.storage, size)
        })
    }
}

pub fn check_flags(flags: u64) -> Result<()> {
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
