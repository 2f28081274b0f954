//! Runs a launch's groups unobserved, from the start of one group to the start of another.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use clscope::backend::simulator::stepper::{Code, Lane, Stepper, Upcoming};
use clscope::backend::simulator::{Memories, Simulator};
use clscope::backend::*;
use clscope::cl::Error;
use clscope::compiler::diagnostic::Diagnostic;
use rustc_hash::FxHashMap;

use crate::Id;
use crate::staging::{Execution, ResultMemory, Staged};
use crate::task::{Control, Flow, Halt};
use crate::writers::{Watch, Writers};

/// Up to these sizes a launch is quick to run even when watched, so every element's last writer is known at once.
const SMALL_WORK_ITEMS: u64 = 1 << 16;
const SMALL_BYTES: usize = 4 << 20;
/// Watched groups are interpreted. After this many steps the launch is not small after all, and the rest run unwatched.
const SMALL_STEPS: u64 = 50_000_000;

/// A dispatch, and one of its groups.
pub type GroupIndex = (usize, u64);

/// What some groups of a dispatch have given besides their writes.
#[derive(Clone, Default)]
pub struct Given {
    printf: String,
    diagnostics: Vec<Diagnostic>,
    has_wild_access: bool,
    nanoseconds: u64,
}

impl Given {
    /// A place in the source gets one warning, as in a dispatch that runs whole.
    pub fn add(&mut self, output: Output) {
        self.printf.push_str(&output.printf);
        let is_new =
            |new: &Diagnostic| self.diagnostics.iter().all(|old| old.span != new.span && old.message != new.message);
        let new: Vec<_> = output.diagnostics.into_iter().filter(is_new).collect();
        self.diagnostics.extend(new);
        self.has_wild_access |= output.has_wild_access;
        self.nanoseconds += output.nanoseconds.unwrap_or(0);
    }
}

/// The state of a launch between two groups.
#[derive(Clone)]
pub struct Progress {
    pub memories: Memories,
    pub writers: Writers,
    /// For each dispatch that has ended.
    pub ended: Vec<Rc<Given>>,
    /// What the next dispatch has given so far, and its next group.
    pub current: Given,
    pub group: u64,
    pub watched_steps: u64,
    /// Why that dispatch cannot go on.
    pub failure: Option<Failure>,
}

impl Progress {
    pub fn next(&self) -> GroupIndex {
        (self.ended.len(), self.group)
    }
}

pub struct Runner {
    pub dispatches: Vec<Dispatch>,
    pub results: Vec<ResultMemory>,
    memories: Memories,
    simulator: Simulator,
    /// By compilation, kernel, and whether it is as written.
    codes: FxHashMap<(usize, usize, bool), Arc<Code>>,
}

pub fn group_count(range: &NdRange) -> u64 {
    range.groups().into_iter().fold(1, u64::saturating_mul)
}

/// The group and the lane of a work-item, if the range has it.
pub fn locate(range: &NdRange, item: Id) -> Option<(u64, Lane)> {
    let (mut group, mut lane) = (0_u64, 0);
    for axis in (0..3).rev() {
        let own = item[axis].checked_sub(range.offset[axis]).filter(|&own| own < range.global[axis])?;
        let size = u64::from(range.local[axis]);
        group = group.saturating_mul(range.groups()[axis]).saturating_add(own / size);
        lane = lane * size + own % size;
    }
    Some((group, lane as Lane))
}

/// The reverse of [`locate`].
pub fn work_item(range: &NdRange, mut group: u64, lane: Lane) -> Id {
    let mut lane = u64::from(lane);
    std::array::from_fn(|axis| {
        let (size, count) = (u64::from(range.local[axis]), range.groups()[axis]);
        let id = range.offset[axis] + group % count * size + lane % size;
        (group, lane) = (group / count, lane / size);
        id
    })
}

impl Runner {
    pub fn new(Staged { dispatches, memories, results }: Staged, clock: Clock) -> Self {
        let mut simulator = Simulator::new();
        simulator.set_clock(clock);
        Self { dispatches, results, memories, simulator, codes: FxHashMap::default() }
    }

    /// Before the first dispatch. Unless it is told what to watch, it watches all of a small launch and none of a large one.
    pub fn start(&self, watch: Option<Watch>) -> Progress {
        let sizes = self.dispatches.iter().map(|it| it.range.global.into_iter().fold(1, u64::saturating_mul));
        let is_small = sizes.fold(0, u64::saturating_add) <= SMALL_WORK_ITEMS
            && self.memories.values().map(Vec::len).sum::<usize>() <= SMALL_BYTES;
        let writers = Writers::new(watch.unwrap_or(if is_small { Watch::Everything } else { Watch::Nothing }));
        Progress {
            memories: self.memories.clone(),
            writers,
            ended: Vec::new(),
            current: Given::default(),
            group: 0,
            watched_steps: 0,
            failure: None,
        }
    }

    /// Past the last group.
    pub fn end(&self) -> GroupIndex {
        (self.dispatches.len(), 0)
    }

    pub fn code(&mut self, index: usize, is_as_written: bool) -> Flow<Arc<Code>> {
        let dispatch = &self.dispatches[index];
        let key = (Arc::as_ptr(&dispatch.compilation).addr(), dispatch.kernel, is_as_written);
        if !self.codes.contains_key(&key) {
            let code = if is_as_written { Code::as_written(dispatch) } else { Code::optimized(dispatch) };
            self.codes.insert(key, code.map_err(|failure| self.explain(index, failure))?.into());
        }
        Ok(self.codes[&key].clone())
    }

    pub fn explain(&self, index: usize, failure: Failure) -> Error {
        let dispatch = &self.dispatches[index];
        let diagnostics = failure.diagnostics.iter().map(|it| it.locate(&dispatch.compilation.sources)).collect();
        Error::from(failure).with_diagnostics(diagnostics).within(&format!("kernel '{}'", dispatch.declaration().name))
    }

    /// Runs the groups before `goal`, or until a dispatch fails.
    pub async fn advance(&mut self, progress: &mut Progress, goal: GroupIndex, control: &Control) -> Flow {
        let count = |index: usize| group_count(&self.dispatches[index].range) as f64;
        let total = (progress.next().0..goal.0).map(count).sum::<f64>() + goal.1 as f64 - progress.group as f64;
        let mut done = 0.0;
        while progress.next() < goal && progress.failure.is_none() {
            let index = progress.ended.len();
            let end = if index == goal.0 { goal.1 } else { group_count(&self.dispatches[index].range) };
            let groups = progress.group..end;
            let report = |group: u64| control.progress.set((done + group.saturating_sub(groups.start) as f64) / total);
            let is_watched = match &progress.writers.watch {
                Watch::Everything => true,
                Watch::Only(memory, _) => {
                    self.dispatches[index]
                        .arguments
                        .iter()
                        .any(|it| it.memory_range().is_some_and(|it| it.memory == *memory))
                        || !self.memories.contains_key(memory)
                }
                Watch::Nothing => false,
            };
            progress.group = match is_watched {
                _ if groups.is_empty() => end,
                true => self.run_watched(progress, groups.clone(), control, &report).await?,
                false => self.run_quickly(progress, groups.clone(), control, &report).await.map(|()| end)?,
            };
            done += (progress.group - groups.start) as f64;
            if index < goal.0 && progress.group == end && progress.failure.is_none() {
                progress.ended.push(std::mem::take(&mut progress.current).into());
                progress.group = 0;
            }
        }
        Ok(())
    }

    /// The same, where a failure is an error.
    pub async fn reach(&mut self, progress: &mut Progress, goal: GroupIndex, control: &Control) -> Flow {
        self.advance(progress, goal, control).await?;
        progress.failure.take().map_or(Ok(()), |failure| Err(self.explain(progress.ended.len(), failure).into()))
    }

    async fn run_quickly(
        &mut self,
        progress: &mut Progress,
        groups: Range<u64>,
        control: &Control,
        report: &dyn Fn(u64),
    ) -> Flow {
        let (dispatch, id) = (self.dispatches[progress.ended.len()].clone(), CommandId(0));
        let (count, mut completions, mut flow) = (group_count(&dispatch.range), Vec::new(), Ok(()));
        self.simulator.replace_memories(std::mem::take(&mut progress.memories));
        self.simulator.submit_groups(id, dispatch, groups);
        while let Activity::Busy { progress: share } = self.simulator.poll(&mut completions) {
            report((share * count as f64) as u64);
            if control.rest().await.is_err() {
                self.simulator.cancel(id);
                flow = Err(Halt::Interrupted);
            }
        }
        progress.memories = self.simulator.replace_memories(Memories::default());
        for Completion { output, failure, .. } in completions {
            progress.current.add(output);
            progress.failure = failure;
        }
        if let Watch::Nothing = progress.writers.watch {
            progress.writers.forget();
        }
        flow?;
        control.rest().await
    }

    /// Gives the next group, which is earlier than asked if it has stopped watching.
    async fn run_watched(
        &mut self,
        progress: &mut Progress,
        groups: Range<u64>,
        control: &Control,
        report: &dyn Fn(u64),
    ) -> Flow<u64> {
        let (index, mut next) = (progress.ended.len(), groups.end);
        let (code, memories) = (self.code(index, false)?, std::mem::take(&mut progress.memories));
        let may_stop = matches!(progress.writers.watch, Watch::Everything) && !code.has_grid_barrier();
        let stepper = Stepper::new(code, &self.dispatches[index], groups, memories);
        let (mut stepper, mut last_group) = (stepper.map_err(|failure| self.explain(index, failure))?, None);
        progress.failure = loop {
            let group = stepper.group().index;
            if last_group.replace(group) != Some(group) && may_stop && progress.watched_steps > SMALL_STEPS {
                (progress.writers.watch, next) = (Watch::Nothing, group);
                break None;
            }
            progress.watched_steps += stepper.cost();
            if *stepper.upcoming() == Upcoming::Write {
                progress.writers.record(&stepper, index, |writers, _, home, bytes| writers.is_watching(home, bytes));
            }
            if control.tires(stepper.cost()) {
                report(group);
                control.rest().await?;
            }
            match stepper.step() {
                Ok(false) => {}
                ended => break ended.err(),
            }
        };
        progress.current.add(stepper.output());
        progress.memories = stepper.into_memories();
        Ok(next)
    }

    /// What a launch that has ended or failed gave.
    pub fn execution(&self, Progress { memories, ended, current, failure, .. }: Progress) -> Execution {
        let output = |given: &Given, dispatch: &Dispatch| {
            let Given { printf, diagnostics, has_wild_access, nanoseconds } = given.clone();
            let (nanoseconds, sub_group_size) = (Some(nanoseconds), Some(dispatch.sub_group_size.max(1)));
            Output { printf, diagnostics, has_wild_access, nanoseconds, sub_group_size, ..Output::default() }
        };
        let completions = self.dispatches.iter().enumerate().map(|(index, dispatch)| match ended.get(index) {
            Some(given) => (output(given, dispatch), None),
            None if index == ended.len() => (output(&current, dispatch), failure.clone()),
            None => (Output::default(), failure.clone()),
        });
        Execution { completions: completions.collect(), memories: Some(memories) }
    }
}
