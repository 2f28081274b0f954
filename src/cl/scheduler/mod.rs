//! Takes each command from its queue to a back end, and its outcome back to its event.
//!
//! | Module | Job |
//! |---|---|
//! | `engine` | The back ends, and what each has in flight |
//! | `storage` | Moves the bytes of memory objects to the engine that needs them |
//! | this one | Sets the status of events, and collects the callbacks that come due |
//! | `completion` | Ends the events of commands that have completed |
//! | `submission` | Submits each command as soon as it may run, and polls the back ends |

mod completion;
mod engine;
mod storage;
mod submission;

use std::collections::VecDeque;

use self::engine::Engines;
pub use self::storage::Residence;
use self::storage::Storages;
use crate::enumerants::*;
use crate::handle::{Event, Handle};
use crate::object::event::EventObject;
use crate::table::{Callback, Cleanup, Table};
use clscope_backend::Clock;

pub struct Scheduler {
    pub engines: Engines,
    pub storages: Storages,
    pub clock: Clock,
    /// Tasks that may have become ready to submit.
    candidates: VecDeque<Event>,
    /// Tasks that wait for memory to move, or for a read to reach the host.
    stalled: Vec<Event>,
    /// The number of commands enqueued so far.
    enqueued: u64,
    due_callbacks: Vec<Callback>,
}

impl Scheduler {
    pub fn new(clock: Clock) -> Self {
        Self {
            engines: Engines::new(),
            storages: Storages::default(),
            clock,
            candidates: VecDeque::new(),
            stalled: Vec::new(),
            enqueued: 0,
            due_callbacks: Vec::new(),
        }
    }

    pub fn take_callbacks(&mut self) -> Vec<Callback> {
        std::mem::take(&mut self.due_callbacks)
    }

    fn defer(&mut self, callback: Callback) {
        self.due_callbacks.push(callback);
        self.engines.wake();
    }

    pub fn clean_up(&mut self, Cleanup { storage, destructors }: Cleanup) {
        if let Some(memory) = storage {
            self.storages.free(memory, &mut self.engines);
        }
        destructors.into_iter().for_each(|destructor| self.defer(destructor));
    }

    /// Undoes one [`Table::hold`], and cleans up after the objects that this destroys.
    pub fn drop_hold(&mut self, objects: &mut Table, handle: Handle) {
        self.clean_up(objects.drop_hold(handle));
    }

    pub fn set_status(&mut self, event: &mut EventObject, status: i32, time: u64) {
        event.status = status;
        event.times[status.max(COMPLETE) as usize] = time;
        self.candidates.extend(event.dependents.drain(..));
        self.defer_status_callbacks(event);
        self.engines.wake();
    }

    /// Makes the callbacks due whose status the event has reached.
    pub fn defer_status_callbacks(&mut self, event: &mut EventObject) {
        let status = event.status;
        for (awaited, callback) in event.callbacks.extract_if(.., |(awaited, _)| status <= *awaited) {
            self.defer(Box::new(move || callback(if status < COMPLETE { status } else { awaited })));
        }
    }
}
