//! The application's memory, as transfers see it.

pub use clscope_backend::HostBytes;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Code, Error, Result};
use crate::require;
use clscope_backend::allocation::filled;
use clscope_backend::{Payload, Region};

/// Bytes that a command reads when it starts, or writes when it ends.
pub trait HostMemory: HostBytes + Send {
    fn write(&mut self, offset: u64, from: &[u8]);
}

/// The first contents of a memory object.
pub struct HostData<'a> {
    pub memory: &'a dyn HostBytes,
    /// What `CL_MEM_HOST_PTR` answers under `CL_MEM_USE_HOST_PTR`. The runtime never follows it.
    pub address: u64,
}

impl<'a> HostData<'a> {
    pub fn new(memory: &'a dyn HostBytes) -> Self {
        Self { memory, address: 0 }
    }
}

impl HostBytes for Box<dyn HostMemory> {
    fn size(&self) -> u64 {
        (**self).size()
    }

    fn read(&self, offset: u64, into: &mut [u8]) {
        (**self).read(offset, into);
    }
}

/// Host memory for callers in Rust: the command gets one clone, and the caller keeps another.
#[derive(Clone, Debug, Default)]
pub struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl SharedBytes {
    pub fn zeroed(size: u64) -> Result<Self> {
        zeroed(size).map(Self::from)
    }

    /// Moves the bytes out.
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.bytes())
    }

    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl From<Vec<u8>> for SharedBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Mutex::new(bytes)))
    }
}

impl HostBytes for SharedBytes {
    fn size(&self) -> u64 {
        self.bytes().len() as u64
    }

    fn read(&self, offset: u64, into: &mut [u8]) {
        self.bytes().as_slice().read(offset, into);
    }
}

impl HostMemory for SharedBytes {
    fn write(&mut self, offset: u64, from: &[u8]) {
        self.bytes()[offset as usize..][..from.len()].copy_from_slice(from);
    }
}

/// The host's side of a transfer. `rows.memory` is unused.
pub(crate) struct HostRows {
    pub memory: Box<dyn HostMemory>,
    pub rows: Region,
}

impl HostRows {
    pub fn into_payload(self) -> Result<Payload> {
        let Self { memory, rows } = self;
        if rows.is_one_row() && Payload::is_large(rows.packed_size()) {
            require_reach(&*memory, rows.extent().end)?;
            return Ok(Payload::Elsewhere { source: Box::new(memory), offset: rows.offset, size: rows.packed_size() });
        }
        gather(&*memory, rows.rows()).map(Payload::Whole)
    }

    pub fn receive(self, data: Payload) -> Result<()> {
        let Self { mut memory, rows } = self;
        if !rows.is_one_row() {
            return scatter(&mut *memory, rows.rows(), &data.into_whole()?);
        }
        require_reach(&*memory, rows.extent().end)?;
        Ok(data.pieces(|start, piece| memory.write(rows.offset + start, piece))?)
    }
}

fn zeroed(size: u64) -> Result<Vec<u8>> {
    filled(0, size, "a transfer").map_err(|failure| Error::new(Code::OUT_OF_HOST_MEMORY, failure.message))
}

/// Packs rows of the host's memory.
pub(crate) fn gather(host: &dyn HostBytes, rows: impl Iterator<Item = Range<u64>> + Clone) -> Result<Vec<u8>> {
    let (size, end) = rows.clone().fold((0, 0), |(size, _), row| (size + row.end - row.start, row.end));
    require_reach(host, end)?;
    let mut packed = zeroed(size)?;
    let mut rest = packed.as_mut_slice();
    for row in rows {
        let (into, after) = rest.split_at_mut((row.end - row.start) as usize);
        host.read(row.start, into);
        rest = after;
    }
    Ok(packed)
}

/// The reverse of [`gather`].
fn scatter(host: &mut dyn HostMemory, rows: impl Iterator<Item = Range<u64>>, mut packed: &[u8]) -> Result<()> {
    for row in rows {
        require_reach(host, row.end)?;
        let (from, after) = packed.split_at((row.end - row.start) as usize);
        host.write(row.start, from);
        packed = after;
    }
    Ok(())
}

/// Fails unless the host's memory has `end` bytes. Each use checks again, since a JavaScript array can be detached or
/// shrunk in between.
pub(crate) fn require_reach(host: &dyn HostBytes, end: u64) -> Result<()> {
    let size = host.size();
    require!(size >= end, INVALID_VALUE, "the host array has {size} bytes, but the transfer needs {end}");
    Ok(())
}
