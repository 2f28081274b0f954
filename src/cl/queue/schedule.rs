//! Takes tasks to their back ends.
//!
//! A back end keeps order, so a task needs its queue's earlier commands only to have been *submitted*, unless they went
//! to another back end. Its wait list must have *ended*, since a failure there stops it. Markers and commands that are
//! bound to fail also pass through their engine's line, with nothing submitted, so that a queue's events end in order.

use std::collections::VecDeque;
use std::task::Waker;

use super::host_rows::HostRows;
use super::{EventObject, Launched};
use crate::constants::*;
use crate::{Event, Result, Runtime, error};
use clscope_backend::{Activity, Backend, Clock, Command, CommandId, Dispatch, External, Failure, MemoryId, Region};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct EngineId(pub(super) usize);

pub(super) struct Task {
    pub engine: EngineId,
    /// What is left of the wait list. These are held.
    pub after: Vec<Event>,
    /// What is left of its predecessors in the queue. These are not held: one that is gone has ended.
    pub behind: Vec<Event>,
    pub action: Action,
}

pub(crate) enum Action {
    Nothing,
    Run(Command),
    /// With the engine that takes it in place of its queue's.
    Launch(Command, Launched, Option<EngineId>),
    Read(Region, HostRows),
    Write(Region, HostRows),
}

pub(super) struct Engine {
    backend: Box<dyn Backend>,
    /// What has been submitted and has not completed, oldest first.
    pub line: VecDeque<Flight>,
    /// How many of those will write to the host's memory.
    pub reads: usize,
    /// When its last command ended.
    pub free_since: u64,
    /// The share that is done of the command at the head of the line.
    progress: f64,
}

pub(super) enum Flight {
    /// The upkeep of a storage. A read is the first half of a move.
    Storage {
        memory: MemoryId,
        is_read: bool,
    },
    Event {
        event: Event,
        target: Option<HostRows>,
    },
    /// An event for which the back end does nothing.
    Passing(Event),
}

#[derive(Default)]
pub(crate) struct Scheduler {
    pub(super) engines: Vec<Engine>,
    /// Tasks whose obstacle may have gone.
    candidates: VecDeque<Event>,
    /// Tasks that wait for memory to move, or for a read to reach the host.
    stalled: Vec<Event>,
    count: u64,
    has_unpolled_work: bool,
}

impl Scheduler {
    pub fn add_engine(&mut self, mut backend: Box<dyn Backend>, waker: &Waker, clock: Clock) -> EngineId {
        backend.set_clock(clock);
        backend.set_waker(waker.clone());
        self.engines.push(Engine { backend, line: VecDeque::new(), reads: 0, free_since: 0, progress: 0.0 });
        EngineId(self.engines.len() - 1)
    }

    pub fn set_waker(&mut self, waker: &Waker) {
        self.engines.iter_mut().for_each(|engine| engine.backend.set_waker(waker.clone()));
    }

    pub fn export(&mut self, engine: EngineId, memory: MemoryId) -> Option<External> {
        self.engines[engine.0].backend.export(memory)
    }

    pub fn refusal(&mut self, engine: EngineId, dispatch: &Dispatch) -> Option<Failure> {
        self.engines[engine.0].backend.refusal(dispatch)
    }

    pub(super) fn reconsider(&mut self, events: impl Iterator<Item = Event>) {
        self.candidates.extend(events);
    }

    fn submit(&mut self, engine: EngineId, command: Command, flight: Flight) -> CommandId {
        self.count += 1;
        self.has_unpolled_work = true;
        let engine = &mut self.engines[engine.0];
        engine.backend.submit(CommandId(self.count), command);
        engine.line.push_back(flight);
        CommandId(self.count)
    }
}

impl Runtime {
    /// Lets every back end work for a moment, and ends the events of what has finished.
    pub fn poll(&mut self) -> Activity {
        self.scheduler.has_unpolled_work = false;
        let mut overall = Activity::Idle;
        for engine in (0..self.scheduler.engines.len()).map(EngineId) {
            let mut completions = Vec::new();
            let activity = self.scheduler.engines[engine.0].backend.poll(&mut completions);
            self.scheduler.engines[engine.0].progress =
                if let Activity::Busy { progress } | Activity::Waiting { progress } = activity {
                    progress
                } else {
                    0.0
                };
            if overall == Activity::Idle || matches!(activity, Activity::Busy { .. }) {
                overall = activity;
            }
            for completion in completions {
                self.complete(engine, completion);
                self.scheduler.candidates.extend(self.scheduler.stalled.drain(..));
            }
        }
        self.advance();
        match overall {
            Activity::Idle | Activity::Waiting { .. } if self.scheduler.has_unpolled_work => {
                Activity::Busy { progress: 0.0 }
            }
            overall => overall,
        }
    }

    /// The share of a command that is done, from 0 to 1.
    pub fn progress(&self, event: Event) -> Result<f64> {
        let event = self.objects.get(event)?;
        Ok(match event.engine {
            Some(engine) if event.status == RUNNING => self.scheduler.engines[engine.0].progress,
            _ => f64::from(u8::from(event.has_ended())),
        })
    }

    /// Makes a command fail instead of running, or stops it if its back end can. One that has ended is left alone.
    pub fn cancel(&mut self, event: Event) -> Result<()> {
        let object = self.objects.get_mut(event)?;
        if let Some(task) = &mut object.task {
            object.failure.get_or_insert_with(|| error!(OUT_OF_RESOURCES, "the command was cancelled"));
            for awaited in std::mem::take(&mut task.after) {
                self.let_go(awaited.0);
            }
            self.scheduler.candidates.push_back(event);
            self.advance();
        } else if let (Some(command), Some(engine), false) = (object.command, object.engine, object.has_ended()) {
            self.scheduler.engines[engine.0].backend.cancel(command);
            self.waker.wake_by_ref();
        }
        Ok(())
    }

    pub(super) fn schedule(&mut self, event: Event, task: Task) {
        self.scheduler.count += 1;
        let object = &mut self.objects[event];
        (object.task, object.sequence) = (Some(task), self.scheduler.count);
        object.times[QUEUED as usize] = (self.clock)();
        self.scheduler.candidates.push_back(event);
        self.advance();
    }

    pub(crate) fn submit_for_storage(&mut self, engine: EngineId, memory: MemoryId, command: Command) {
        let is_read = matches!(command, Command::Read(_));
        self.scheduler.submit(engine, command, Flight::Storage { memory, is_read });
        self.waker.wake_by_ref();
    }

    /// Submits every task that may go.
    pub(super) fn advance(&mut self) {
        while let Some(event) = self.scheduler.candidates.pop_front() {
            if self.objects.find(event).is_none() {
                continue;
            }
            let Some(mut task) = self.objects[event].task.take() else { continue };
            if let Some(obstacle) = self.obstacle(event, &mut task) {
                self.objects[obstacle].dependents.push(event);
            } else if self.gather_operands(event, &task) {
                self.start(event, task);
                continue;
            } else {
                self.scheduler.stalled.push(event);
            }
            self.objects[event].task = Some(task);
        }
    }

    /// An event that the task must still wait for. Those that it need not are struck off.
    fn obstacle(&mut self, event: Event, task: &mut Task) -> Option<Event> {
        while let Some(&awaited) = task.after.last() {
            if !self.objects[awaited].has_ended() {
                return Some(awaited);
            }
            if let Some(failure) = self.objects[awaited].failure_of_waiter() {
                self.objects[event].failure.get_or_insert(failure);
            }
            task.after.pop();
            self.let_go(awaited.0);
        }
        while let Some(&earlier) = task.behind.last() {
            let is_in_the_way = |earlier: &EventObject| {
                earlier.status == QUEUED || (earlier.engine != Some(task.engine) && !earlier.has_ended())
            };
            if self.objects.find(earlier).is_some_and(is_in_the_way) {
                return Some(earlier);
            }
            task.behind.pop();
        }
        None
    }

    /// Brings the task's memory to its engine, and tells whether there is nothing more to wait for.
    fn gather_operands(&mut self, event: Event, task: &Task) -> bool {
        if self.objects[event].failure.is_some() {
            return true;
        }
        // What a write takes from the host may be what an earlier read is about to put there.
        let mut is_ready =
            !matches!(task.action, Action::Write(..)) || self.scheduler.engines[task.engine.0].reads == 0;
        for memory in self.objects[event].memories.clone() {
            match self.bring(self.objects[memory].storage, task.engine) {
                Ok(is_there) => is_ready &= is_there,
                Err(error) => {
                    self.fail(event, error);
                    return true;
                }
            }
        }
        is_ready
    }

    fn start(&mut self, event: Event, Task { engine, action, .. }: Task) {
        let (command, target) = match action {
            _ if self.objects[event].failure.is_some() => (None, None),
            Action::Nothing => (None, None),
            Action::Run(command) => (Some(command), None),
            Action::Launch(command, launched, _) => {
                self.objects[event].launched = Some(launched);
                (Some(command), None)
            }
            Action::Read(source, host) => (Some(Command::Read(source)), Some(host)),
            Action::Write(target, host) => {
                let data = host.into_payload().map_err(|error| self.fail(event, error));
                (data.ok().map(|data| Command::Write { target, data }), None)
            }
        };
        self.scheduler.engines[engine.0].reads += usize::from(target.is_some());
        match command {
            Some(command) => {
                self.objects[event].command =
                    Some(self.scheduler.submit(engine, command, Flight::Event { event, target }));
            }
            None => self.scheduler.engines[engine.0].line.push_back(Flight::Passing(event)),
        }
        self.set_status(event, SUBMITTED, (self.clock)());
        self.move_line(engine);
    }

    /// Marks the head of an engine's line as running, after ending those that have nothing to run.
    pub(super) fn move_line(&mut self, engine: EngineId) {
        loop {
            let Engine { line, free_since, .. } = &mut self.scheduler.engines[engine.0];
            let Some(&(Flight::Event { event, .. } | Flight::Passing(event))) = line.front() else { return };
            let is_passing = line.pop_front_if(|flight| matches!(flight, Flight::Passing(_))).is_some();
            if self.objects[event].status == SUBMITTED {
                let time = (self.clock)().max(*free_since);
                self.set_status(event, RUNNING, time);
            }
            if !is_passing {
                return;
            }
            self.end(engine, event, Some(0));
        }
    }
}
