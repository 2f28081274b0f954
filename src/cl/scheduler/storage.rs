//! Where the bytes of a memory object are. They are allocated at first use, on the back end that uses them, and pass
//! through the host when another back end needs them.

use rustc_hash::FxHashMap;

use super::engine::Engines;
use crate::error;
use crate::error::{Error, Result};
use crate::object::device::EngineId;
use clscope_backend::{Command, MemoryId, Payload, Region};

struct Storage {
    size: u64,
    residence: Residence,
}

/// Where a storage's bytes are.
pub enum Residence {
    /// On the host, with its contents unless they are all zero.
    Host(Option<Vec<u8>>),
    On(EngineId),
    /// Shared with the application, so it cannot move.
    Pinned(EngineId),
    /// Being read back from an engine, on its way to another.
    Leaving,
    /// Its allocation or a move failed.
    Lost(Error),
}

#[derive(Default)]
pub struct Storages {
    all: FxHashMap<MemoryId, Storage>,
    count: u64,
}

impl Storages {
    pub fn add(&mut self, size: u64, contents: Option<Vec<u8>>) -> MemoryId {
        self.count += 1;
        self.all.insert(MemoryId(self.count), Storage { size, residence: Residence::Host(contents) });
        MemoryId(self.count)
    }

    pub fn pin(&mut self, memory: MemoryId, engine: EngineId) {
        self.set_residence(memory, Residence::Pinned(engine));
    }

    pub fn is_pinned(&self, memory: MemoryId) -> bool {
        matches!(self.all[&memory].residence, Residence::Pinned(_))
    }

    /// Records where a storage has got to, unless it has been freed. The first reason for a loss is kept.
    pub fn set_residence(&mut self, memory: MemoryId, residence: Residence) {
        if let Some(storage) =
            self.all.get_mut(&memory).filter(|storage| !matches!(storage.residence, Residence::Lost(_)))
        {
            storage.residence = residence;
        }
    }

    pub fn on_host(&self, memory: MemoryId) -> &[u8] {
        match self.all.get(&memory) {
            Some(Storage { residence: Residence::Host(Some(bytes)), .. }) => bytes,
            _ => &[],
        }
    }

    /// Why a storage has no contents.
    pub fn loss(&self, memory: MemoryId) -> Option<&Error> {
        match &self.all.get(&memory)?.residence {
            Residence::Lost(error) => Some(error),
            _ => None,
        }
    }

    /// Whether `engine` can have the storage without waiting.
    pub fn is_within_reach(&self, memory: MemoryId, engine: EngineId) -> bool {
        match self.all[&memory].residence {
            Residence::On(holder) | Residence::Pinned(holder) => holder == engine,
            Residence::Host(_) | Residence::Lost(_) => true,
            Residence::Leaving => false,
        }
    }

    /// Moves a storage one step towards `engine`, and tells whether commands submitted there can now use it.
    pub fn move_towards(&mut self, engine: EngineId, memory: MemoryId, engines: &mut Engines) -> Result<bool> {
        let Storage { size, residence } = self.all.get_mut(&memory).expect("held memory has storage");
        let (size, whole) = (*size, Region::linear(memory, 0, *size));
        match residence {
            Residence::On(holder) | Residence::Pinned(holder) if *holder == engine => Ok(true),
            Residence::Leaving => Ok(false),
            Residence::Lost(error) => Err(error.clone()),
            Residence::Pinned(_) => Err(error!(
                INVALID_OPERATION,
                "memory that is shared with WebGPU cannot move to another device; copy it"
            )),
            &mut Residence::On(holder) => {
                *residence = Residence::Leaving;
                engines.submit_for_storage(holder, memory, Command::Read(whole));
                engines.submit_for_storage(holder, memory, Command::Free(memory));
                Ok(false)
            }
            Residence::Host(contents) => {
                let contents = contents.take();
                *residence = Residence::On(engine);
                engines.submit_for_storage(engine, memory, Command::Allocate { memory, size });
                if let Some(data) = contents {
                    engines.submit_for_storage(
                        engine,
                        memory,
                        Command::Write { target: whole, data: Payload::Whole(data) },
                    );
                }
                Ok(true)
            }
        }
    }

    pub fn free(&mut self, memory: MemoryId, engines: &mut Engines) {
        if let Some(Storage { residence: Residence::On(engine) | Residence::Pinned(engine), .. }) =
            self.all.remove(&memory)
        {
            engines.submit_for_storage(engine, memory, Command::Free(memory));
        }
    }
}
