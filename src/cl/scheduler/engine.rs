//! Engines. An engine is a back end, with a record of the commands that it has been given and has not completed.

use std::collections::VecDeque;
use std::task::Waker;

use crate::error::Result;
use crate::handle::Event;
use crate::host::HostRows;
use crate::object::device::EngineId;
use crate::object::event::Receiver;
use clscope_backend::{Backend, Clock, Command, CommandId, MemoryId};

pub struct Engine {
    pub backend: Box<dyn Backend>,
    /// Oldest first, which is the order in which the back end completes them.
    pub in_flight: VecDeque<InFlight>,
    /// How many of the commands in flight will write to the host's memory.
    pub reads: usize,
    /// When the last command ended.
    pub free_since: u64,
    /// The share of the oldest command that is done.
    pub progress: f64,
    /// What the reads of the oldest snapshot have given so far.
    pub snapshot: Vec<Result<Vec<u8>>>,
}

/// What to do when a submitted command completes.
pub enum InFlight {
    /// A command that allocates, fills, reads back or frees a storage. A read is the first half of a move.
    Storage { memory: MemoryId, is_read: bool },
    /// The command of an event. `target` receives what it reads.
    Event { event: Event, target: Option<HostRows> },
    /// One read of a snapshot. The last has its receiver.
    Snapshot(Option<Receiver>),
    /// An event for which the back end was given nothing. It ends as soon as the commands before it have.
    NoCommand(Event),
}

pub struct Engines {
    engines: Vec<Engine>,
    submitted: u64,
    /// Whether a command has been submitted since the last poll began.
    pub has_unpolled_work: bool,
    /// Tells the host that there is reason to poll, or to take callbacks.
    waker: Waker,
}

impl Engines {
    pub fn new() -> Self {
        Self { engines: Vec::new(), submitted: 0, has_unpolled_work: false, waker: Waker::noop().clone() }
    }

    pub fn add(&mut self, mut backend: Box<dyn Backend>, clock: Clock) -> EngineId {
        backend.set_clock(clock);
        backend.set_waker(self.waker.clone());
        let (in_flight, snapshot) = Default::default();
        self.engines.push(Engine { backend, in_flight, reads: 0, free_since: 0, progress: 0.0, snapshot });
        EngineId(self.engines.len() - 1)
    }

    pub fn ids(&self) -> impl Iterator<Item = EngineId> + use<> {
        (0..self.engines.len()).map(EngineId)
    }

    pub fn set_waker(&mut self, waker: Waker) {
        self.engines.iter_mut().for_each(|engine| engine.backend.set_waker(waker.clone()));
        self.waker = waker;
    }

    pub fn wake(&self) {
        self.waker.wake_by_ref();
    }

    pub fn submit(&mut self, engine: EngineId, command: Command, in_flight: InFlight) -> CommandId {
        self.submitted += 1;
        self.has_unpolled_work = true;
        let id = CommandId(self.submitted);
        self[engine].backend.submit(id, command);
        self[engine].in_flight.push_back(in_flight);
        id
    }

    /// Submits a command that belongs to no event.
    pub fn submit_for_storage(&mut self, engine: EngineId, memory: MemoryId, command: Command) {
        let is_read = matches!(command, Command::Read(_));
        self.submit(engine, command, InFlight::Storage { memory, is_read });
        self.wake();
    }
}

impl std::ops::Index<EngineId> for Engines {
    type Output = Engine;

    fn index(&self, engine: EngineId) -> &Engine {
        &self.engines[engine.0]
    }
}

impl std::ops::IndexMut<EngineId> for Engines {
    fn index_mut(&mut self, engine: EngineId) -> &mut Engine {
        &mut self.engines[engine.0]
    }
}
