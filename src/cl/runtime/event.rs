//! The calls on events: user events, callbacks, waiting, and the outcome of a command.

use super::Runtime;
use crate::enumerants::*;
use crate::error::{Error, Result};
use crate::handle::{Context, Event};
use crate::object::event::{EventObject, StatusCallback};
use crate::object::output::KernelOutput;
use crate::{error, require};

/// A wait for some events. It keeps them alive until [`Runtime::end_wait`].
#[must_use]
pub struct Wait(Vec<Event>);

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
        self.scheduler.set_status(&mut self.objects[event], status, 0);
        self.scheduler.advance(&mut self.objects);
        Ok(())
    }

    /// Fails each of `handles` that is a user event with no status yet, and with it the commands that wait for it.
    pub(super) fn abandon_user_events(&mut self, handles: impl Iterator<Item = Event>) {
        for event in handles {
            if self.objects.find(event).is_some_and(|object| object.queue.is_none() && !object.has_ended()) {
                let failure =
                    error!(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "a user event was released before it was set");
                let status = failure.code.value();
                self.objects[event].failure = Some(failure);
                self.scheduler.set_status(&mut self.objects[event], status, 0);
            }
        }
        self.scheduler.advance(&mut self.objects);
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
        self.scheduler.defer_status_callbacks(object);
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
            self.scheduler.drop_hold(&mut self.objects, event.0);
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

    /// The share of a command that is done, from 0 to 1.
    pub fn progress(&self, event: Event) -> Result<f64> {
        let event = self.objects.get(event)?;
        Ok(match event.engine {
            Some(engine) if event.status == RUNNING => self.scheduler.engines[engine].progress,
            _ => f64::from(u8::from(event.has_ended())),
        })
    }

    /// Makes a command fail instead of running, or stops it if its back end can. One that has ended is left alone.
    pub fn cancel(&mut self, event: Event) -> Result<()> {
        self.scheduler.cancel(&mut self.objects, event)
    }
}
