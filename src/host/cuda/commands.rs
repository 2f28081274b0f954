//! Commands in flight, and what follows when each ends: its time, its bytes, and what a kernel printed and found.

use super::Call;
use super::error::Code;
use super::results::Started;
use super::rows::Rows;
use super::streams::Engine;
use crate::memory::{BlockId, Ticket};
use crate::record::{Activity, TimeOrigin, TimelineEntry};
use crate::stop::Attempt;
use clscope::cl::constants::COMPLETE;
use clscope::cl::{Event, Runtime, SharedBytes};

pub enum Work {
    Launch(Box<Started>),
    /// Nothing is left to do. Without an engine it is the runtime's own, and takes no time.
    Done(Option<Engine>),
    /// A copy to the host. `marks` are those of its unwritten bytes.
    Download {
        bytes: SharedBytes,
        marks: Option<Vec<u8>>,
        to: Rows,
    },
    /// Brings a managed or pinned block back to the host.
    Fetch {
        bytes: SharedBytes,
        block: BlockId,
    },
    /// These two have the index of an event.
    Record(usize),
    WaitFor(usize),
}

pub struct Command {
    work: Work,
    event: Option<Event>,
    /// Absent for the runtime's own commands, which are in no stream.
    ticket: Option<Ticket>,
    called_at: f64,
    /// In nanoseconds. Without it, the command takes as long as it really does.
    pub predicted: Option<f64>,
    /// An index into the timeline.
    pub entry: Option<usize>,
}

impl Command {
    pub fn new(work: Work, event: Option<Event>) -> Self {
        Self { work, event, ticket: None, called_at: 0.0, predicted: None, entry: None }
    }
}

impl super::Cuda {
    /// The event that a command on another queue must wait for.
    pub(super) fn last_event(&self) -> Option<Event> {
        self.in_flight.iter().rev().find_map(|command| command.event)
    }

    /// Stops what can be stopped, and releases every object.
    pub fn close(&mut self, runtime: &mut Runtime) {
        self.in_flight.drain(..).rev().filter_map(|command| command.event).for_each(|event| _ = runtime.cancel(event));
        _ = runtime.release_everything_in(self.gpu.context);
    }
}

impl Call<'_> {
    pub(super) fn submit(&mut self, command: Command, stream: usize) -> Ticket {
        let ticket = self.cuda.streams.next_ticket(stream);
        self.cuda.in_flight.push_back(Command { ticket: Some(ticket), called_at: self.process.clock.now(), ..command });
        ticket
    }

    /// Follows a command that the program did not ask for.
    pub(super) fn submit_own(&mut self, work: Work, event: Event) {
        self.cuda.in_flight.push_back(Command::new(work, Some(event)));
    }

    /// Adds the running call to the timeline.
    pub(super) fn log(
        &mut self,
        kind: Activity,
        call: String,
        stream: usize,
        describe: impl FnOnce(&mut TimelineEntry),
    ) -> Option<usize> {
        let (file, line) = self.cuda.record.line(self.memory.mistakes.here);
        let (start, origin) = (self.process.clock.now() / 1e6, self.cuda.gpu.time_origin());
        let (bytes, direction, name, launch, note, error) = Default::default();
        let mut entry = TimelineEntry {
            kind,
            call,
            file,
            line,
            stream,
            bytes,
            direction,
            name,
            launch,
            start,
            duration: 0.0,
            origin,
            note,
            error,
        };
        describe(&mut entry);
        self.cuda.record.add_entry(entry)
    }

    pub(super) fn log_failure(&mut self, kind: Activity, call: &str, code: Code, reason: &str) {
        self.log(kind, call.to_owned(), 0, |entry| {
            (entry.error, entry.note) = (Some(code.name()), Some(reason.to_owned()))
        });
    }

    /// Takes note of the commands that have ended.
    pub fn collect(&mut self) -> Attempt<()> {
        loop {
            let is_running = |event| self.runtime.event_status(event).is_ok_and(|status| status > COMPLETE);
            let Some(command) = self.cuda.in_flight.pop_front_if(|command| !command.event.is_some_and(is_running))
            else {
                return Ok(());
            };
            let event = command.event;
            let outcome = self.complete(command);
            event.into_iter().for_each(|event| self.runtime.release_all(event.0));
            outcome?;
        }
    }

    fn complete(&mut self, Command { work, event, ticket, called_at, predicted, entry }: Command) -> Attempt<()> {
        let engine = match work {
            Work::Launch(_) => Some(Engine::Compute),
            Work::Download { .. } => Some(Engine::ToHost),
            Work::Done(engine) => engine,
            Work::Fetch { .. } | Work::Record(_) | Work::WaitFor(_) => None,
        };
        if let Some(ticket) = ticket {
            let measured = event.map(|event| self.runtime.duration(event)).transpose()?;
            let nanoseconds = predicted.or(measured.map(|time| time as f64)).unwrap_or(0.0);
            let start = self.cuda.streams.schedule(ticket, called_at, engine, nanoseconds);
            if let Some(entry) = entry.map(|index| &mut self.cuda.record.timeline[index]) {
                (entry.start, entry.duration) = (start / 1e6, nanoseconds / 1e6);
                if predicted.is_none() && entry.origin == TimeOrigin::Predicted {
                    entry.origin = TimeOrigin::Simulated;
                }
            }
        }
        let failure = event.map(|event| self.runtime.event_failure(event)).transpose()?.flatten().cloned();
        match (work, event, ticket.map_or(0, |ticket| ticket.stream)) {
            (Work::Launch(started), Some(event), _) => return self.end_launch(&started, event, failure, entry),
            _ if let Some(failure) = failure => return Err(failure.into()),
            (Work::Download { bytes, marks, to }, ..) if self.cuda.fault.is_none() => {
                self.write_host(to, &bytes.take(), marks.as_deref())?;
            }
            (Work::Fetch { bytes, block }, ..) => self.receive(block, bytes.take()),
            (Work::Record(event), _, stream) => self.cuda.streams.record(event, stream),
            (Work::WaitFor(event), _, stream) => self.cuda.streams.wait_for_event(stream, event),
            _ => {}
        }
        Ok(())
    }
}
