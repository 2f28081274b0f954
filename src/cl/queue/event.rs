//! Events: the status of a command, its callbacks and its times.

use std::sync::Arc;

use super::schedule::{EngineId, Task};
use super::{KernelOutput, Launched};
use crate::constants::*;
use crate::{Code, Context, Error, Event, Memory, Queue, Result, Runtime, error, require};
use clscope_backend::CommandId;

/// Is given the status that it was set for, or the negative code of a failure.
type StatusCallback = Box<dyn FnOnce(i32) + Send>;

/// Holds events, whoever releases them, until [`Runtime::end_wait`].
#[must_use]
pub struct Wait(Vec<Event>);

pub(crate) struct EventObject {
    pub context: Context,
    /// `None` for a user event.
    pub queue: Option<Queue>,
    pub(super) engine: Option<EngineId>,
    pub command_type: u32,
    /// It only falls: from `CL_QUEUED` to `CL_COMPLETE`, or to an error code.
    pub status: i32,
    /// When it reached each status, indexed by the status.
    pub times: [u64; 4],
    /// Counts up in the order of enqueueing.
    pub(super) sequence: u64,
    /// Known as soon as the command is bound to fail, which can be before its status says so.
    pub(super) failure: Option<Error>,
    /// Until it is submitted.
    pub(super) task: Option<Task>,
    /// From when it is submitted.
    pub(super) command: Option<CommandId>,
    /// Held until it ends.
    pub(super) memories: Vec<Memory>,
    pub(super) launched: Option<Launched>,
    pub(super) output: Option<Arc<KernelOutput>>,
    /// The tasks to look at again when its status changes.
    pub(super) dependents: Vec<Event>,
    callbacks: Vec<(i32, StatusCallback)>,
}

impl EventObject {
    fn user(context: Context) -> Self {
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

    pub(super) fn command(
        context: Context,
        queue: Queue,
        engine: EngineId,
        command_type: u32,
        memories: Vec<Memory>,
    ) -> Self {
        Self { queue: Some(queue), engine: Some(engine), command_type, status: QUEUED, memories, ..Self::user(context) }
    }

    pub fn has_ended(&self) -> bool {
        self.status <= COMPLETE
    }

    /// Its failure, as seen by whatever waited for it.
    pub(super) fn failure_of_waiter(&self) -> Option<Error> {
        self.failure.clone().map(|error| Error { code: Code::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, ..error })
    }
}

impl Runtime {
    /// `clCreateUserEvent`
    pub fn create_user_event(&mut self, context: Context) -> Result<Event> {
        self.objects.get(context)?;
        self.objects.insert(EventObject::user(context), Some(context.0))
    }

    /// `clSetUserEventStatus`
    pub fn set_user_event_status(&mut self, event: Event, status: i32) -> Result<()> {
        let object = self.objects.get_mut(event)?;
        require!(object.queue.is_none(), INVALID_EVENT, "only a user event's status can be set");
        require!(status <= COMPLETE, INVALID_VALUE, "the status must be CL_COMPLETE or negative, not {status}");
        require!(!object.has_ended(), INVALID_OPERATION, "a user event's status can be set only once");
        if status < COMPLETE {
            object.failure =
                Some(error!(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a user event was given the status {status}"));
        }
        self.set_status(event, status, 0);
        self.advance();
        Ok(())
    }

    /// Fails those of `handles` that are user events with no status yet, and so whatever waits for them.
    pub(crate) fn abandon_user_events(&mut self, handles: impl Iterator<Item = Event>) {
        for event in handles {
            if self.objects.find(event).is_some_and(|object| object.queue.is_none() && !object.has_ended()) {
                let failure =
                    error!(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a user event was released before it was set");
                let status = failure.code.value();
                self.objects[event].failure = Some(failure);
                self.set_status(event, status, 0);
            }
        }
        self.advance();
    }

    /// `clSetEventCallback`. The event lives until its command has ended, whoever releases it.
    pub fn on_event_status(&mut self, event: Event, status: i32, callback: StatusCallback) -> Result<()> {
        let object = self.objects.get_mut(event)?;
        require!(
            (COMPLETE..=SUBMITTED).contains(&status),
            INVALID_VALUE,
            "the status must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE"
        );
        object.callbacks.push((status, callback));
        self.release_callbacks(event);
        Ok(())
    }

    /// The start of `clWaitForEvents`. `clFinish` waits for a marker, and a blocking command for its own event.
    pub fn begin_wait(&mut self, events: &[Event]) -> Result<Wait> {
        require!(!events.is_empty(), INVALID_VALUE, "name at least one event to wait for");
        let context = self.objects.get(events[0])?.context;
        for event in events {
            require!(
                self.objects.get(*event)?.context == context,
                INVALID_CONTEXT,
                "the events have different contexts"
            );
        }
        events.iter().for_each(|event| self.objects.hold(event.0));
        Ok(Wait(events.to_vec()))
    }

    pub fn is_over(&self, wait: &Wait) -> bool {
        wait.0.iter().all(|event| self.objects[*event].has_ended())
    }

    /// The outcome of a wait that is over. It also reports, once, the failure of an earlier command in the same queues.
    pub fn end_wait(&mut self, wait: Wait) -> Result<()> {
        let mut first = None;
        for event in wait.0 {
            let EventObject { queue, sequence, .. } = self.objects[event];
            let earlier =
                queue.and_then(|queue| self.objects[queue].unreported.take_if(|(failed, _)| *failed <= sequence));
            first = first.or(self.objects[event].failure_of_waiter()).or(earlier.map(|(_, error)| error));
            self.let_go(event.0);
        }
        first.map_or(Ok(()), Err)
    }

    /// `CL_EVENT_COMMAND_EXECUTION_STATUS`
    pub fn event_status(&self, event: Event) -> Result<i32> {
        Ok(self.objects.get(event)?.status)
    }

    /// The nanoseconds from a command's start to its end, once it has ended.
    pub fn duration(&self, event: Event) -> Result<u64> {
        let times = self.objects.get(event)?.times;
        Ok(times[COMPLETE as usize].saturating_sub(times[RUNNING as usize]))
    }

    /// Why an event has a negative status, with the command's own error code.
    pub fn event_failure(&self, event: Event) -> Result<Option<&Error>> {
        let event = self.objects.get(event)?;
        Ok(event.failure.as_ref().filter(|_| event.has_ended()))
    }

    /// What a kernel printed and found, once it has ended.
    pub fn kernel_output(&self, event: Event) -> Result<Option<&KernelOutput>> {
        Ok(self.objects.get(event)?.output.as_deref())
    }

    pub(super) fn set_status(&mut self, event: Event, status: i32, time: u64) {
        let object = &mut self.objects[event];
        object.status = status;
        object.times[status.max(COMPLETE) as usize] = time;
        self.scheduler.reconsider(object.dependents.drain(..));
        self.release_callbacks(event);
        self.waker.wake_by_ref();
    }

    fn release_callbacks(&mut self, event: Event) {
        let EventObject { status, callbacks, .. } = &mut self.objects[event];
        let status = *status;
        let due: Vec<_> = callbacks.extract_if(.., |(awaited, _)| status <= *awaited).collect();
        for (awaited, callback) in due {
            self.defer(Box::new(move || callback(if status < COMPLETE { status } else { awaited })));
        }
    }
}
