//! An event: the status of a command, its callbacks and its times, and the command itself until it is submitted.

use std::sync::Arc;

use super::device::EngineId;
use super::output::{KernelOutput, Launched};
use crate::enumerants::*;
use crate::error::{Code, Error, Result};
use crate::handle::{Context, Event, Memory, Queue};
use crate::host::HostRows;
use clscope_backend::{Command, CommandId, MemoryRange, Region};

/// A callback that receives the status that it was set for, or the negative code of a failure.
pub type StatusCallback = Box<dyn FnOnce(i32) + Send>;

pub struct EventObject {
    pub context: Context,
    /// `None` for a user event.
    pub queue: Option<Queue>,
    pub engine: Option<EngineId>,
    pub command_type: u32,
    /// The status only falls: from `CL_QUEUED` to `CL_COMPLETE`, or to an error code.
    pub status: i32,
    /// When it reached each status, indexed by the status.
    pub times: [u64; 4],
    /// Counts up in the order of enqueueing.
    pub sequence: u64,
    /// Known as soon as the command is bound to fail, which can be before its status says so.
    pub failure: Option<Error>,
    /// The command, until it is submitted.
    pub task: Option<Task>,
    /// The back end's name for the command, once it is submitted.
    pub command: Option<CommandId>,
    /// The memory objects that the command uses. It holds them until it ends.
    pub memories: Vec<Memory>,
    pub launched: Option<Launched>,
    pub output: Option<Arc<KernelOutput>>,
    /// The tasks to look at again when its status changes.
    pub dependents: Vec<Event>,
    pub callbacks: Vec<(i32, StatusCallback)>,
}

/// A command that has been enqueued, and not yet submitted to its engine.
pub struct Task {
    pub engine: EngineId,
    /// The events of its wait list that it has not seen end. The task holds them.
    pub wait_list: Vec<Event>,
    /// The earlier commands of its queue that it may not overtake. They are not held: one that is gone has ended.
    pub predecessors: Vec<Event>,
    pub action: Action,
}

pub enum Action {
    /// A marker, a barrier, or a command on no bytes.
    Nothing,
    /// A copy or a fill, which needs nothing of the host.
    Run(Command),
    /// `fallback` is the engine that takes the launch in place of its queue's.
    Launch {
        command: Command,
        launched: Launched,
        fallback: Option<EngineId>,
        snapshot: Option<Snapshot>,
    },
    Read(Region, HostRows),
    Write(Region, HostRows),
}

/// A callback that receives the bytes of each range of a [`Snapshot`].
pub type Receiver = Box<dyn FnOnce(Result<Vec<Vec<u8>>>) + Send>;

/// Asks for memory as it is just before a kernel runs. Nothing is received if the kernel never gets its turn.
pub struct Snapshot {
    /// Each is in the storage of one of the kernel's arguments.
    pub ranges: Vec<MemoryRange>,
    pub receive: Receiver,
}

impl EventObject {
    pub fn user(context: Context) -> Self {
        Self {
            context,
            queue: None,
            engine: None,
            command_type: COMMAND_USER,
            status: SUBMITTED,
            times: [0; 4],
            sequence: 0,
            failure: None,
            task: None,
            command: None,
            memories: Vec::new(),
            launched: None,
            output: None,
            dependents: Vec::new(),
            callbacks: Vec::new(),
        }
    }

    pub fn command(context: Context, queue: Queue, engine: EngineId, command_type: u32, memories: Vec<Memory>) -> Self {
        Self { queue: Some(queue), engine: Some(engine), command_type, status: QUEUED, memories, ..Self::user(context) }
    }

    pub fn has_ended(&self) -> bool {
        self.status <= COMPLETE
    }

    /// The command's failure, with the code that a waiter gets.
    pub fn failure_of_waiter(&self) -> Option<Error> {
        self.failure.clone().map(|error| Error { code: Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, ..error })
    }
}
