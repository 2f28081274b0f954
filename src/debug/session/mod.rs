//! A debug session: one work-item of a launch, followed from dispatch to dispatch.
//!
//! `moves` and `moments` change where it stands, and `views`, `hover` and `memory` only read. A move that needs another
//! group makes a new observation beside the old one, so an error or an interruption on the way leaves the session as it was.

mod hover;
mod memory;
mod moments;
mod moves;
mod views;

use std::rc::Rc;

use clscope::backend::simulator::stepper::Lane;
use clscope::cl::{Error, Result};
use clscope::compiler::diagnostic::Place;
use clscope::launch::Outcome;

use crate::observation::Observation;
use crate::points::Points;
use crate::progress::{GroupIndex, Progress, Runner, locate};
use crate::source::Source;
use crate::task::{Control, Flow};
use crate::writers::{Watch, Writers};
use crate::{Breakpoint, BreakpointStatus, Id, LogLine, Options, Reason, Setup, invalid};

const DEFAULT_HISTORY_BYTES: usize = 64 << 20;

pub struct Session {
    setup: Setup,
    runner: Runner,
    control: Rc<Control>,
    source: Rc<Source>,
    history_bytes: Option<usize>,
    observation: Observation,
    /// The chosen work-item. It is of the observed group, except while a move searches other groups.
    item: Id,
    stop: Stop,
    /// What the log points printed in the dispatches that the work-item has been followed through.
    earlier_log: Vec<LogLine>,
    /// The log points that are set, and whether they have changed since the group's log was made.
    log_points: Vec<Breakpoint>,
    is_log_stale: bool,
    /// The state at the start of the last dispatch that was reached by running others.
    dispatch_start: Option<Progress>,
}

struct Stop {
    reason: Reason,
    focus: Option<Place>,
    message: Option<String>,
    breakpoint: Option<usize>,
}

impl From<Reason> for Stop {
    fn from(reason: Reason) -> Self {
        Self { reason, focus: None, message: None, breakpoint: None }
    }
}

fn id_from(given: &[u64]) -> Result<Id> {
    if !(1..=3).contains(&given.len()) {
        return Err(invalid("a work-item's id is a list of one to three numbers"));
    }
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(0)))
}

impl Runner {
    /// The group of a work-item in `dispatch`, or else in the first dispatch from `preferred` on that has it, or in any.
    fn find(&self, item: Id, dispatch: Option<usize>, preferred: usize) -> Result<GroupIndex> {
        let count = self.dispatches.len();
        if let Some(index) = dispatch.filter(|&index| index >= count) {
            return Err(invalid(format!("there is no dispatch {index}: the launch has {count}, from 0")));
        }
        let mut candidates =
            (preferred..count).chain(0..preferred).filter(|&index| dispatch.is_none_or(|it| it == index));
        candidates
            .find_map(|index| self.group_in(index, item))
            .ok_or_else(|| self.missing(item, dispatch.unwrap_or(preferred)))
    }

    fn group_in(&self, dispatch: usize, item: Id) -> Option<GroupIndex> {
        locate(&self.dispatches[dispatch].range, item).map(|(group, _)| (dispatch, group))
    }

    fn missing(&self, item: Id, index: usize) -> Error {
        let (range, language) = (self.dispatches[index].range, self.dispatches[index].compilation.language);
        let dimensions =
            (range.dimensions as usize).max(item.iter().rposition(|&it| it != 0).map_or(0, |axis| axis + 1));
        let last: Id = std::array::from_fn(|axis| range.offset[axis] + range.global[axis] - 1);
        let [item, first, last] = [item, range.offset, last].map(|id| format!("{:?}", &id[..dimensions]));
        let mut message = format!("the launch has no work-item {item}: its ids go from {first} to {last}");
        language.reword(&mut message);
        invalid(message)
    }

    /// Runs to a group, and observes it from its first step.
    async fn observe(
        &mut self,
        (mut progress, (dispatch, group)): (Progress, GroupIndex),
        shared: (Rc<Source>, Rc<Points>),
        history_bytes: Option<usize>,
        control: &Control,
    ) -> Flow<Observation> {
        let code = self.code(dispatch, true)?;
        self.reach(&mut progress, (dispatch, if code.has_grid_barrier() { 0 } else { group }), control).await?;
        let observation =
            Observation::new(shared, (code, &self.dispatches[dispatch]), (progress, group), history_bytes);
        let mut observation = observation.map_err(|failure| self.explain(dispatch, failure))?;
        observation.settle(control).await?;
        match observation.fault.take() {
            Some(failure) => Err(self.explain(dispatch, failure).into()),
            None => Ok(observation),
        }
    }
}

impl Session {
    /// Stops before the work-item's first statement.
    pub(crate) async fn open(mut setup: Setup, options: Options, control: Rc<Control>) -> Flow<Box<Self>> {
        let mut runner = Runner::new(setup.stage()?, setup.clock);
        let source = Source::new(runner.dispatches[0].compilation.clone());
        let source = Rc::new(source.ok_or_else(|| invalid("this compiler keeps nothing for the debugger"))?);
        let first = runner.dispatches.get(options.dispatch.unwrap_or(0)).map_or([0; 3], |it| it.range.offset);
        let item = options.work_item.as_deref().map_or(Ok(first), id_from)?;
        let (start, index) = (runner.start(None), runner.find(item, options.dispatch, 0)?);
        let (shared, history_bytes) = ((source.clone(), Points::new(&source, &[]).0.into()), options.history_bytes);
        let history_bytes = Some(history_bytes.unwrap_or(DEFAULT_HISTORY_BYTES));
        let observation = runner.observe((start, index), shared, history_bytes, &control).await?;
        let (earlier_log, log_points, is_log_stale, dispatch_start) = Default::default();
        let mut session = Box::new(Self {
            setup,
            runner,
            control,
            source,
            history_bytes,
            observation,
            item,
            stop: Reason::Entry.into(),
            earlier_log,
            log_points,
            is_log_stale,
            dispatch_start,
        });
        session.go_to_first_statement(Reason::Entry).await?;
        Ok(session)
    }

    /// Replaces all breakpoints and log points.
    pub fn set_breakpoints(&mut self, list: &[Breakpoint]) -> Vec<BreakpointStatus> {
        let (points, statuses) = Points::new(&self.source, list);
        self.observation.points = points.into();
        let log_points: Vec<_> = list.iter().filter(|point| point.log.is_some()).cloned().collect();
        self.is_log_stale |= log_points != self.log_points;
        self.log_points = log_points;
        statuses
    }

    /// The bytes that the checkpoints take.
    pub fn history_size(&self) -> usize {
        self.observation.history.bytes()
    }

    /// The chosen work-item's lane, if it is of the observed group.
    fn chosen_lane(&self) -> Option<Lane> {
        self.lane_of(self.item)
    }

    fn lane_of(&self, item: Id) -> Option<Lane> {
        let (group, lane) = locate(&self.runner.dispatches[self.observation.dispatch].range, item)?;
        (group == self.observation.group).then_some(lane)
    }

    fn lane(&self) -> Lane {
        self.chosen_lane().unwrap_or(0)
    }

    /// The launch's state at the start of a dispatch, by running it afresh.
    async fn start_of(&mut self, dispatch: usize) -> Flow<Progress> {
        let known = self.dispatch_start.as_ref().filter(|progress| progress.next().0 <= dispatch);
        let mut progress = known.cloned().unwrap_or_else(|| self.runner.start(None));
        if progress.next().0 < dispatch {
            self.runner.reach(&mut progress, (dispatch, 0), &self.control).await?;
            self.dispatch_start = Some(progress.clone());
        }
        Ok(progress)
    }

    /// Observes a group from its first step, after running what lies between `progress` and it.
    async fn observe_from(&mut self, progress: Progress, index: GroupIndex) -> Flow<Observation> {
        let shared = (self.source.clone(), self.observation.points.clone());
        self.runner.observe((progress, index), shared, self.history_bytes, &self.control).await
    }

    /// Goes to the start of any group. The caller then chooses a work-item of it.
    async fn go_to_group(&mut self, index: GroupIndex) -> Flow {
        if index == self.observation.index() {
            self.observation.seek(0, &self.control).await?;
            return self.observation.settle(&self.control).await;
        }
        let progress = self.start_of(index.0).await?;
        self.observation = self.observe_from(progress, index).await?;
        self.earlier_log.retain(|line| line.dispatch < index.0);
        Ok(())
    }

    /// Makes the group's log what the current log points would have printed.
    async fn refresh_log(&mut self) -> Flow {
        if self.is_log_stale {
            let time = self.observation.time();
            self.earlier_log.clear();
            self.observation.seek(0, &self.control).await?;
            self.is_log_stale = false;
            self.observation.seek(time, &self.control).await?;
        }
        Ok(())
    }

    /// Runs the rest of the launch, and comes back.
    pub(crate) async fn finish(&mut self) -> Flow<Outcome> {
        let time = self.observation.time();
        self.observation.run_to_end(&self.control).await?;
        let mut progress = self.observation.progress();
        self.observation.seek(time, &self.control).await?;
        progress.writers = Writers::new(Watch::Nothing);
        self.runner.advance(&mut progress, self.runner.end(), &self.control).await?;
        self.setup.conclude(self.runner.execution(progress), &self.control).await
    }
}
