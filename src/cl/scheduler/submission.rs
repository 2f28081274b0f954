//! Submits each task to its engine as soon as it may run.
//!
//! A back end keeps order, so a task needs its queue's earlier commands only to have been *submitted*, unless they went
//! to another back end. Its wait list must have *ended*, since a failure there stops it. Markers, and commands that are
//! bound to fail, also take their turn on the engine, so that a queue's events end in order.

use super::Scheduler;
use super::engine::InFlight;
use crate::enumerants::*;
use crate::error;
use crate::error::Result;
use crate::handle::Event;
use crate::object::device::EngineId;
use crate::object::event::{Action, EventObject, Snapshot, Task};
use crate::table::Table;
use clscope_backend::{Activity, Command, Region};

impl Scheduler {
    /// Lets every back end work for a moment, and ends the events of what has finished.
    pub fn poll(&mut self, objects: &mut Table) -> Activity {
        self.engines.has_unpolled_work = false;
        let mut overall = Activity::Idle;
        for engine in self.engines.ids() {
            let mut completions = Vec::new();
            let activity = self.engines[engine].backend.poll(&mut completions);
            self.engines[engine].progress = match activity {
                Activity::Busy { progress } | Activity::Waiting { progress } => progress,
                Activity::Idle => 0.0,
            };
            if overall == Activity::Idle || matches!(activity, Activity::Busy { .. }) {
                overall = activity;
            }
            for completion in completions {
                self.complete(objects, engine, completion);
                self.candidates.extend(self.stalled.drain(..));
            }
        }
        self.advance(objects);
        match overall {
            Activity::Idle | Activity::Waiting { .. } if self.engines.has_unpolled_work => {
                Activity::Busy { progress: 0.0 }
            }
            overall => overall,
        }
    }

    pub fn schedule(&mut self, objects: &mut Table, event: Event, task: Task) {
        self.enqueued += 1;
        let object = &mut objects[event];
        (object.task, object.sequence) = (Some(task), self.enqueued);
        object.times[QUEUED as usize] = (self.clock)();
        self.candidates.push_back(event);
        self.advance(objects);
    }

    pub fn cancel(&mut self, objects: &mut Table, event: Event) -> Result<()> {
        let object = objects.get_mut(event)?;
        if let Some(task) = &mut object.task {
            object.failure.get_or_insert_with(|| error!(OUT_OF_RESOURCES, "the command was cancelled"));
            for awaited in std::mem::take(&mut task.wait_list) {
                self.drop_hold(objects, awaited.0);
            }
            self.candidates.push_back(event);
            self.advance(objects);
        } else if let (Some(command), Some(engine), false) = (object.command, object.engine, object.has_ended()) {
            self.engines[engine].backend.cancel(command);
            self.engines.wake();
        }
        Ok(())
    }

    /// Submits every task that may go.
    pub fn advance(&mut self, objects: &mut Table) {
        while let Some(event) = self.candidates.pop_front() {
            if objects.find(event).is_none() {
                continue;
            }
            let Some(mut task) = objects[event].task.take() else { continue };
            if let Some(blocking_event) = self.blocking_event(objects, event, &mut task) {
                objects[blocking_event].dependents.push(event);
            } else if self.prepare_memory(objects, event, &task) {
                self.submit(objects, event, task);
                continue;
            } else {
                self.stalled.push(event);
            }
            objects[event].task = Some(task);
        }
    }

    /// An event that the task must still wait for, if any. Events that no longer block it leave its lists.
    fn blocking_event(&mut self, objects: &mut Table, event: Event, task: &mut Task) -> Option<Event> {
        while let Some(&awaited) = task.wait_list.last() {
            if !objects[awaited].has_ended() {
                return Some(awaited);
            }
            if let Some(failure) = objects[awaited].failure_of_waiter() {
                objects[event].failure.get_or_insert(failure);
            }
            task.wait_list.pop();
            self.drop_hold(objects, awaited.0);
        }
        while let Some(&earlier) = task.predecessors.last() {
            let is_in_the_way = |earlier: &EventObject| {
                earlier.status == QUEUED || (earlier.engine != Some(task.engine) && !earlier.has_ended())
            };
            if objects.find(earlier).is_some_and(is_in_the_way) {
                return Some(earlier);
            }
            task.predecessors.pop();
        }
        None
    }

    /// Brings the task's memory to its engine, and tells whether there is nothing more to wait for.
    fn prepare_memory(&mut self, objects: &mut Table, event: Event, task: &Task) -> bool {
        if objects[event].failure.is_some() {
            return true;
        }
        // What a write takes from the host may be what an earlier read is about to put there.
        let mut is_ready = !matches!(task.action, Action::Write(..)) || self.engines[task.engine].reads == 0;
        for memory in objects[event].memories.clone() {
            match self.storages.move_towards(task.engine, objects[memory].storage, &mut self.engines) {
                Ok(is_there) => is_ready &= is_there,
                Err(error) => {
                    self.fail(objects, event, error);
                    return true;
                }
            }
        }
        is_ready
    }

    /// The engine keeps order, so these reads see what the next command will.
    fn take_snapshot(&mut self, engine: EngineId, Snapshot { ranges, receive }: Snapshot) {
        let Some((last, others)) = ranges.split_last() else {
            return self.defer(Box::new(move || receive(Ok(Vec::new()))));
        };
        for (range, receiver) in others.iter().map(|range| (range, None)).chain([(last, Some(receive))]) {
            let read = Command::Read(Region::linear(range.memory, range.offset, range.size));
            self.engines.submit(engine, read, InFlight::Snapshot(receiver));
        }
    }

    fn submit(&mut self, objects: &mut Table, event: Event, Task { engine, action, .. }: Task) {
        let action = if objects[event].failure.is_some() { Action::Nothing } else { action };
        let mut target = None;
        let command = match action {
            Action::Nothing => None,
            Action::Run(command) => Some(command),
            Action::Launch { command, launched, snapshot, .. } => {
                snapshot.into_iter().for_each(|snapshot| self.take_snapshot(engine, snapshot));
                objects[event].launched = Some(launched);
                Some(command)
            }
            Action::Read(source, host) => {
                target = Some(host);
                self.engines[engine].reads += 1;
                Some(Command::Read(source))
            }
            Action::Write(target, host) => match host.into_payload() {
                Ok(data) => Some(Command::Write { target, data }),
                Err(error) => {
                    self.fail(objects, event, error);
                    None
                }
            },
        };
        match command {
            Some(command) => {
                objects[event].command = Some(self.engines.submit(engine, command, InFlight::Event { event, target }));
            }
            None => self.engines[engine].in_flight.push_back(InFlight::NoCommand(event)),
        }
        self.set_status(&mut objects[event], SUBMITTED, (self.clock)());
        self.start_oldest(objects, engine);
    }
}
