//! The observed group, at any of its times.
//!
//! Groups that meet at a barrier across the grid can only run together. The machine then runs them all, and is at rest
//! only while the observed one has its turn.

use std::rc::Rc;
use std::sync::Arc;

use clscope::backend::simulator::stepper::{Code, Lane, Stepper, Upcoming};
use clscope::backend::{Dispatch, Failure};

use crate::expression::Context;
use crate::history::{Counts, History};
use crate::lanes::Lanes;
use crate::points::Points;
use crate::progress::{Given, GroupIndex, Progress, group_count};
use crate::source::Source;
use crate::task::{Control, Flow};
use crate::writers::Writers;
use crate::{Id, LogLine};

/// What evaluating an expression costs, in the simulator's steps.
const EVALUATION_COST: u64 = 200;

pub struct Observation {
    pub source: Rc<Source>,
    pub points: Rc<Points>,
    pub dispatch: usize,
    pub group: u64,
    pub dimensions: usize,
    pub stepper: Stepper,
    pub lanes: Lanes,
    pub writers: Writers,
    pub history: History,
    pub counts: Counts,
    /// Whether the group has ended, or has met a `fault`.
    pub is_over: bool,
    pub fault: Option<Failure>,
    pub log: Vec<LogLine>,
    /// Where the group's own text begins in what the stepper has printed.
    pub printed_from: usize,
    pub runs_whole_grid: bool,
    /// What the launch gave before the stepper started.
    ended: Vec<Rc<Given>>,
    earlier: Given,
    watched_steps: u64,
}

impl Observation {
    /// `progress` is at the group, or for code with a barrier across the grid, at the first. Call [`Self::settle`] next.
    pub fn new(
        (source, points): (Rc<Source>, Rc<Points>),
        (code, dispatch): (Arc<Code>, &Dispatch),
        (progress, group): (Progress, u64),
        history_bytes: Option<usize>,
    ) -> Result<Self, Failure> {
        let runs_whole_grid = code.has_grid_barrier();
        let groups = if runs_whole_grid { 0..group_count(&dispatch.range) } else { group..group + 1 };
        let Progress { memories, mut writers, ended, current: earlier, watched_steps, .. } = progress;
        let stepper = Stepper::new(code, dispatch, groups, memories)?;
        writers.forget_local();
        Ok(Self {
            source,
            points,
            dispatch: ended.len(),
            group,
            dimensions: dispatch.range.dimensions as usize,
            lanes: Lanes::new(&stepper),
            stepper,
            writers,
            history: History::new(history_bytes),
            counts: Counts::default(),
            is_over: false,
            fault: None,
            log: Vec::new(),
            printed_from: 0,
            runs_whole_grid,
            ended,
            earlier,
            watched_steps,
        })
    }

    pub fn index(&self) -> GroupIndex {
        (self.dispatch, self.group)
    }

    pub fn time(&self) -> u64 {
        self.counts.time
    }

    pub fn is_running_own_group(&self) -> bool {
        self.stepper.group().index == self.group
    }

    pub fn is_active(&self, lane: Lane) -> bool {
        !self.is_over && self.is_running_own_group() && self.stepper.active().binary_search(&lane).is_ok()
    }

    pub fn work_item(&self, lane: Lane) -> Id {
        self.stepper.group().work_item_in(self.group, lane)
    }

    /// With only the dimensions in use.
    pub fn short_id(&self, lane: Lane) -> Vec<u64> {
        self.work_item(lane)[..self.dimensions].into()
    }

    /// What a lane sees at one of its statements.
    pub fn context(&self, lane: Lane, statement: Option<u32>) -> Context<'_> {
        let Self { source, stepper, lanes, writers, .. } = self;
        let scope = statement.and_then(|id| source.statement(id).scope);
        Context { source, stepper, lanes, writers, lane, scope, only_types: false }
    }

    /// Once the group has ended, observes the next one of its dispatch.
    pub fn start_next_group(&mut self) {
        self.group += 1;
        self.stepper.select_groups(self.group..self.group + 1);
        self.writers.forget_local();
        self.history.clear();
        (self.lanes, self.counts, self.is_over) = (Lanes::new(&self.stepper), Counts::default(), false);
        (self.log, self.printed_from) = (Vec::new(), self.stepper.printed().len());
    }

    /// A copy of the launch's state, once the observation is over.
    pub fn progress(&self) -> Progress {
        let mut current = self.earlier.clone();
        current.add(self.stepper.output());
        let group = if self.runs_whole_grid { self.stepper.group().count() } else { self.group + 1 };
        let (memories, writers, ended) = (self.stepper.copy_memories(), self.writers.clone(), self.ended.clone());
        Progress {
            memories,
            writers,
            ended,
            current,
            group,
            watched_steps: self.watched_steps,
            failure: self.fault.clone(),
        }
    }

    /// Takes a step, unless the observation is over. Gives the statement that the active lanes have thereby reached.
    pub fn step(&mut self) -> Option<u32> {
        if self.is_over {
            return None;
        }
        let Self { stepper, history, lanes, .. } = self;
        history.before_step(self.counts, stepper, lanes);
        let (upcoming, index, is_own) =
            (stepper.upcoming().clone(), stepper.next_index(), stepper.group().index == self.group);
        if upcoming == Upcoming::Write {
            self.writers.record(stepper, self.dispatch, |writers, store, home, bytes| {
                let is_wanted = is_own || home.is_some();
                if is_wanted {
                    history.keep((store, home), bytes, stepper, writers);
                }
                is_wanted
            });
        }
        if is_own {
            self.counts.own_time = self.counts.time;
            lanes.before(stepper, self.counts.time + 1, &self.source);
        }
        self.counts.time += 1;
        match stepper.step() {
            Ok(has_ended) => self.is_over = has_ended,
            Err(failure) => (self.is_over, self.fault) = (true, Some(failure)),
        }
        match upcoming {
            _ if !is_own || self.is_over => {}
            Upcoming::Resume => lanes.resumed(stepper, index),
            Upcoming::Statement(id) if !self.source.statement(id).is_end => {
                self.print_log(id);
                return Some(id);
            }
            _ => {}
        }
        None
    }

    fn print_log(&mut self, statement: u32) {
        let points = self.points.clone();
        for point in points.logs_at(statement) {
            for &lane in self.stepper.active() {
                let is_wanted = points.only_logs_for.is_none_or(|item| item == self.work_item(lane));
                if is_wanted
                    && self.log.len() < points.log_limit
                    && let Some(text) = point.print(&self.context(lane, Some(statement)), statement)
                {
                    let place = &self.source.places[statement as usize];
                    let (file, line, work_item) = (place.file.clone(), place.line, self.short_id(lane));
                    self.log.push(LogLine { file, line, dispatch: self.dispatch, work_item, text });
                }
            }
        }
        self.counts.log_lines = self.log.len();
    }

    /// Takes steps until `stops` says so after one, or the observation is over. `stops` is given what [`Self::step`] gives.
    pub async fn run_until(
        &mut self,
        control: &Control,
        stops: &mut dyn FnMut(&Self, Option<u32>) -> bool,
    ) -> Flow<bool> {
        while !self.is_over {
            let statement = self.step();
            if stops(self, statement) {
                return Ok(true);
            }
            let has_points = statement.is_some_and(|id| self.points.has_any_at(id));
            if control.tires(self.stepper.cost() * if has_points { EVALUATION_COST } else { 1 }) {
                control.rest().await?;
            }
        }
        Ok(false)
    }

    pub async fn run_to_end(&mut self, control: &Control) -> Flow {
        self.run_until(control, &mut |_, _| false).await.map(drop)
    }

    /// Goes to a time, or to the end if that comes first.
    pub async fn seek(&mut self, time: u64, control: &Control) -> Flow {
        if time < self.time()
            && let Some((counts, lanes)) = self.history.rewind(time, &mut self.stepper, &mut self.writers)
        {
            (self.counts, self.lanes, self.is_over, self.fault) = (counts, lanes, false, None);
            self.log.truncate(counts.log_lines);
        }
        if self.time() < time {
            self.run_until(control, &mut |this, _| this.time() >= time).await?;
        }
        Ok(())
    }

    /// Makes the machine hold the observed group: at its first turn if it has had none, or else at its last.
    pub async fn settle(&mut self, control: &Control) -> Flow {
        match self.is_running_own_group() {
            true => Ok(()),
            false if self.counts.own_time > 0 => self.seek(self.counts.own_time, control).await,
            false => self.run_until(control, &mut |this, _| this.is_running_own_group()).await.map(drop),
        }
    }

    /// Goes back to the last statement before now at which `matches` gives something. With none, it stays at the start.
    pub async fn search_back<T>(
        &mut self,
        control: &Control,
        matches: &dyn Fn(&Self, u32) -> Option<T>,
    ) -> Flow<Option<T>> {
        let mut last = self.time().saturating_sub(1);
        while let Some(first) = self.history.time_before(last) {
            let mut found = None;
            self.seek(first, control).await?;
            let mut look = |this: &Self, statement: Option<u32>| {
                found = statement.and_then(|id| matches(this, id)).map(|it| (this.time(), it)).or(found.take());
                this.time() >= last
            };
            self.run_until(control, &mut look).await?;
            if let Some((time, result)) = found {
                return self.seek(time, control).await.map(|()| Some(result));
            }
            last = first;
        }
        self.seek(0, control).await.map(|()| None)
    }
}
