//! Streams and events: what a GPU would have finished, and when.
//!
//! Commands really run one at a time, in the order of the calls. This module works out the order that CUDA promises,
//! which tells whether the host has waited for a command, and the times at which a GPU would have run them.

use super::error::{Code, Status};
use crate::limits::{MAX_EVENTS, MAX_STREAMS};
use crate::memory::Ticket;

pub const DEFAULT_STREAM: usize = 0;
/// `cudaStreamPerThread`. It and the handles below it name the default stream.
const LAST_DEFAULT_HANDLE: u64 = 2;
/// Handles look like pointers, and no stream's is an event's.
const FIRST_STREAM_HANDLE: u64 = 0x1_0000;
const FIRST_EVENT_HANDLE: u64 = 0x10_0000;

/// The parts of a GPU that work at the same time. Each does one command at a time.
#[derive(Clone, Copy)]
pub enum Engine {
    Compute,
    ToDevice,
    ToHost,
}

/// A point in the device's work.
#[derive(Clone, Default)]
pub struct Progress {
    /// By stream, the sequence number of its last command that is sure to have finished by then.
    finished: Vec<u64>,
    /// In nanoseconds on the host's clock.
    pub time: f64,
}

impl Progress {
    pub fn join(&mut self, other: &Progress) {
        self.finished.resize(self.finished.len().max(other.finished.len()), 0);
        self.finished.iter_mut().zip(&other.finished).for_each(|(own, &other)| *own = other.max(*own));
        self.time = self.time.max(other.time);
    }

    pub fn includes(&self, ticket: Ticket) -> bool {
        self.finished.get(ticket.stream).is_some_and(|&sequence| sequence >= ticket.sequence)
    }
}

#[derive(Default)]
pub struct Stream {
    progress: Progress,
    /// Whether it and the default stream wait for each other.
    pub is_blocking: bool,
}

#[derive(Default)]
pub struct Event {
    pub recorded: Option<Progress>,
    pub is_timed: bool,
}

/// Objects whose handles are their indices. A destroyed one keeps its state, for the commands that still name it.
pub struct Handles<T> {
    objects: Vec<(T, bool)>,
    free: Vec<usize>,
    first_handle: u64,
    limit: usize,
}

impl<T: Default> Handles<T> {
    /// Gives a handle, and its object as the last owner left it.
    pub fn create(&mut self) -> Status<(u64, &mut T)> {
        let index = self.free.pop().unwrap_or(self.objects.len());
        if index == self.limit {
            return Err(Code::MemoryAllocation.into());
        }
        self.objects.resize_with(self.objects.len().max(index + 1), Default::default);
        self.objects[index].1 = true;
        Ok((self.first_handle + index as u64, &mut self.objects[index].0))
    }

    pub fn index(&self, handle: u64) -> Status<usize> {
        let index = handle.checked_sub(self.first_handle).and_then(|index| usize::try_from(index).ok());
        let is_alive = |&index: &usize| self.objects.get(index).is_some_and(|&(_, is_alive)| is_alive);
        index.filter(is_alive).ok_or(Code::InvalidResourceHandle.into())
    }

    pub fn destroy(&mut self, handle: u64) -> Status {
        let index = self.index(handle)?;
        self.objects[index].1 = false;
        self.free.push(index);
        Ok(())
    }

    pub fn at(&mut self, index: usize) -> &mut T {
        &mut self.objects[index].0
    }
}

/// What the host waits for.
#[derive(Clone, Copy)]
pub enum Awaited {
    Device,
    Stream(usize),
    Event(usize),
}

pub struct Streams {
    pub streams: Handles<Stream>,
    pub events: Handles<Event>,
    /// What the host has waited for.
    pub awaited: Progress,
    /// By [`Engine`], when it ends its last command.
    free_at: [f64; 3],
    commands: u64,
}

impl Streams {
    pub fn new() -> Self {
        let default = (Stream { is_blocking: true, ..Stream::default() }, false);
        Self {
            streams: Handles {
                objects: vec![default],
                free: Vec::new(),
                first_handle: FIRST_STREAM_HANDLE,
                limit: MAX_STREAMS,
            },
            events: Handles {
                objects: Vec::new(),
                free: Vec::new(),
                first_handle: FIRST_EVENT_HANDLE,
                limit: MAX_EVENTS,
            },
            awaited: Progress::default(),
            free_at: [0.0; 3],
            commands: 0,
        }
    }

    pub fn stream(&self, handle: u64) -> Status<usize> {
        if handle <= LAST_DEFAULT_HANDLE { Ok(DEFAULT_STREAM) } else { self.streams.index(handle) }
    }

    pub fn next_ticket(&mut self, stream: usize) -> Ticket {
        self.commands += 1;
        Ticket { stream, sequence: self.commands }
    }

    /// All that is done before a wait ends. For a stream, that is also all that its next command waits for.
    pub fn progress(&mut self, awaited: Awaited) -> Progress {
        let mut progress = Progress::default();
        let all = &self.streams.objects;
        let is_before = |index: usize| match awaited {
            Awaited::Device => true,
            Awaited::Stream(DEFAULT_STREAM) => all[index].0.is_blocking,
            Awaited::Stream(own) => index == own || (index == DEFAULT_STREAM && all[own].0.is_blocking),
            Awaited::Event(_) => false,
        };
        (0..all.len()).filter(|&index| is_before(index)).for_each(|index| progress.join(&all[index].0.progress));
        if let Awaited::Event(index) = awaited {
            progress = self.events.at(index).recorded.clone().unwrap_or_default();
        }
        progress
    }

    /// Gives a command its place, and tells when it starts. Commands must come in the order of their calls.
    pub fn schedule(&mut self, ticket: Ticket, called_at: f64, engine: Option<Engine>, nanoseconds: f64) -> f64 {
        let mut progress = self.progress(Awaited::Stream(ticket.stream));
        let start = progress.time.max(called_at).max(engine.map_or(0.0, |engine| self.free_at[engine as usize]));
        progress.time = start + nanoseconds;
        progress.finished.resize(progress.finished.len().max(ticket.stream + 1), 0);
        progress.finished[ticket.stream] = ticket.sequence;
        engine.into_iter().for_each(|engine| self.free_at[engine as usize] = progress.time);
        self.streams.at(ticket.stream).progress = progress;
        start
    }

    pub fn record(&mut self, event: usize, stream: usize) {
        self.events.at(event).recorded = Some(self.streams.at(stream).progress.clone());
    }

    pub fn wait_for_event(&mut self, stream: usize, event: usize) {
        let recorded = self.progress(Awaited::Event(event));
        self.streams.at(stream).progress.join(&recorded);
    }
}
