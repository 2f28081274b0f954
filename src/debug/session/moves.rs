//! Moving forwards and backwards by statements.

use clscope::backend::simulator::stepper::{Lane, Upcoming};

use super::{Session, Stop, id_from};
use crate::debugger::Answer;
use crate::observation::Observation;
use crate::points::{Line, Points};
use crate::progress::{GroupIndex, group_count};
use crate::task::{Flow, Halt};
use crate::writers::Watch;
use crate::{Breakpoint, Reason, Request, invalid};

/// An interrupted move takes up to this many more steps, to stop where a statement begins.
const STEPS_TO_A_STATEMENT: usize = 10_000;

/// Where a move forwards ends, unless a breakpoint comes first.
enum Goal {
    Statement,
    /// A statement of a call that is at most this deep, or as deep as the lane has since returned to.
    Depth(usize),
    /// Breakpoints are ignored.
    Line(Line),
    /// A barrier counts once a statement has begun, so that the move leaves the barrier that it is at.
    Barrier {
        has_left: bool,
    },
    End,
}

impl Goal {
    /// `statement` is the one that the active lanes have just reached, if any.
    fn is_reached(&mut self, observation: &Observation, lane: Lane, statement: Option<u32>) -> Option<Reason> {
        let own = || statement.filter(|_| observation.is_active(lane));
        match self {
            Goal::Statement => own().map(|_| Reason::Step),
            Goal::Depth(most) => {
                let depth = observation.lanes.of(lane).frames.len();
                *most = depth.min(*most);
                own().filter(|_| depth == *most).map(|_| Reason::Step)
            }
            Goal::Line(line) => {
                own().filter(|&id| line.is_entered(&observation.context(lane, None), id)).map(|_| Reason::Line)
            }
            Goal::Barrier { has_left } => {
                *has_left |= own().is_some();
                let is_barrier = *observation.stepper.upcoming() == Upcoming::Barrier;
                (*has_left && is_barrier && observation.is_active(lane)).then_some(Reason::Barrier)
            }
            Goal::End => None,
        }
    }
}

/// The first breakpoint that applies at the statement which the active lanes have just reached, and for which lane.
fn breakpoint_hit(observation: &Observation, chosen: Option<Lane>, statement: u32) -> Option<(Lane, Stop)> {
    let chosen = chosen.filter(|&lane| observation.is_active(lane));
    observation.points.breaks_at(statement).find_map(|point| {
        let others = if point.is_for_any { observation.stepper.active() } else { &[] };
        chosen.iter().chain(others).find_map(|&lane| {
            let applies = point.applies(&observation.context(lane, Some(statement)), statement);
            let message = applies.as_ref().err().map(|error| format!("the breakpoint's condition failed: {error}"));
            (applies != Ok(false))
                .then(|| (lane, Stop { message, breakpoint: Some(point.index), ..Reason::Breakpoint.into() }))
        })
    })
}

impl Session {
    /// An interrupted move ends where it has got to. Any other interrupted request fails.
    pub(crate) async fn serve(&mut self, request: Request) -> Flow<Answer> {
        let before = (self.observation.index(), self.observation.time());
        let is_move = !matches!(request, Request::Finish | Request::FindWriters { .. } | Request::Log { .. });
        let answer = self.attempt(request).await;
        if answer.is_err() && before != (self.observation.index(), self.observation.time()) {
            self.come_to_rest().await;
        }
        match answer {
            Err(Halt::Interrupted) if is_move => Ok(Answer::Moved),
            answer => answer,
        }
    }

    async fn attempt(&mut self, request: Request) -> Flow<Answer> {
        self.refresh_log().await?;
        let depth = self.observation.lanes.of(self.lane()).frames.len();
        match request {
            Request::Step => self.go_forwards(Goal::Statement).await,
            Request::StepOver => self.go_forwards(Goal::Depth(depth)).await,
            Request::StepOut => self.go_forwards(if depth > 1 { Goal::Depth(depth - 1) } else { Goal::End }).await,
            Request::ToBarrier => self.go_to_barrier().await,
            Request::Continue => self.go_forwards(Goal::End).await,
            Request::RunTo { line, file } => self.run_to(line, file.as_deref()).await,
            Request::Back => self.step_back().await,
            Request::BackOver => self.go_backwards(Some(depth)).await,
            Request::ReverseContinue => self.go_backwards(None).await,
            Request::Restart => self.restart().await,
            Request::Select { work_item, dispatch } => self.select(&work_item, dispatch).await,
            Request::GoTo(moment) => self.go_to_moment(&moment).await,
            Request::GoToFinding { finding, related } => self.go_to_finding(&finding, related).await,
            Request::GoToStore { target, is_before_now } => self.go_to_store(&target, is_before_now).await,
            Request::FindWriters { name, range } => return self.find_writers(&name, range).await.map(Answer::Writers),
            Request::Finish => return self.finish().await.map(|outcome| Answer::Finished(outcome.into())),
            Request::Log { points, work_item, limit } => return self.log(&points, work_item.as_deref(), limit).await,
        }
        .map(|()| Answer::Moved)
    }

    /// Makes a state that can be shown out of a move that was cut short.
    async fn come_to_rest(&mut self) {
        while self.observation.settle(&self.control).await.is_err() {}
        let lane = self.lane();
        self.item = self.observation.work_item(lane);
        for _ in 0..STEPS_TO_A_STATEMENT {
            let is_at_statement = self.observation.lanes.of(lane).stops[0] == Some(self.observation.time());
            if is_at_statement || self.observation.is_over || self.observation.runs_whole_grid {
                break;
            }
            self.observation.step();
        }
        self.stop = self.stop_for_fault().unwrap_or(Reason::Paused.into());
    }

    fn stop_for_fault(&self) -> Option<Stop> {
        let failure = self.observation.fault.as_ref()?;
        let focus = failure.diagnostics.first().filter(|it| !it.span.is_none()).map(|it| self.source.place(it.span));
        Some(Stop { focus, message: Some(failure.message.clone()), ..Reason::Fault.into() })
    }

    /// The observation is over, and there is nothing to go on to.
    pub(super) async fn end(&mut self) -> Flow {
        self.stop = self.stop_for_fault().unwrap_or(Reason::Ended.into());
        self.observation.settle(&self.control).await
    }

    /// From the start of the chosen work-item's group.
    pub(super) async fn go_to_first_statement(&mut self, reason: Reason) -> Flow {
        let lane = self.lane();
        if !self
            .observation
            .run_until(&self.control, &mut |it, statement| statement.is_some() && it.is_active(lane))
            .await?
        {
            return self.end().await;
        }
        self.stop = reason.into();
        Ok(())
    }

    async fn restart(&mut self) -> Flow {
        self.go_to_group(self.runner.find(self.item, None, 0)?).await?;
        self.earlier_log.clear();
        self.go_to_first_statement(Reason::Entry).await
    }

    async fn select(&mut self, work_item: &[u64], dispatch: Option<usize>) -> Flow {
        let item = id_from(work_item)?;
        let index = self.runner.find(item, dispatch, self.observation.dispatch)?;
        if index == self.observation.index() {
            self.item = item;
            if !matches!(self.stop.reason, Reason::Ended | Reason::Fault) {
                self.stop = Reason::Selected.into();
            }
            return Ok(());
        }
        self.go_to_group(index).await?;
        self.item = item;
        self.go_to_first_statement(Reason::Selected).await
    }

    async fn run_to(&mut self, line: u32, file: Option<&str>) -> Flow {
        let missing = || invalid(format!("the program has no file named {}", file.unwrap_or_default()));
        let file = self.source.file(file).ok_or_else(missing)?;
        let count = file.text.split(['\n', '\r']).count() - file.text.matches("\r\n").count();
        if !(1..=count).contains(&(line as usize)) {
            return Err(invalid(format!("{} has no line {line}", file.name)).into());
        }
        let stops = self.source.stops_on(&file.name, line);
        // A session that has yet to move is before its first statement in every sense.
        let first = self.observation.lanes.of(self.lane()).stack().next().filter(|_| self.stop.reason == Reason::Entry);
        if first.is_some_and(|id| stops.contains(&id)) {
            self.stop = Reason::Line.into();
            return Ok(());
        }
        self.go_forwards(Goal::Line(Line(stops))).await
    }

    /// Stops where the barrier's statement begins, if that has called none of the user's functions.
    async fn go_to_barrier(&mut self) -> Flow {
        self.go_forwards(Goal::Barrier { has_left: false }).await?;
        let (lane, now) = (self.lane(), self.observation.time());
        let state = self.observation.lanes.of(lane);
        let Some(start) = state.stops[0].filter(|_| self.stop.reason == Reason::Barrier) else { return Ok(()) };
        let statement = state.stack().next();
        self.observation.seek(start, &self.control).await?;
        if self.observation.lanes.of(lane).stack().next() != statement {
            self.observation.seek(now, &self.control).await?;
        }
        Ok(())
    }

    /// Goes on through the later dispatches that have the work-item, and if a breakpoint is for any, through all groups.
    async fn go_forwards(&mut self, mut goal: Goal) -> Flow {
        let heeds_breakpoints = !matches!(goal, Goal::Line(_));
        let searches = matches!(goal, Goal::End) && self.observation.points.search_all_groups();
        loop {
            let (chosen, mut found) = (self.chosen_lane(), None);
            let mut stops = |observation: &Observation, statement: Option<u32>| {
                let reached =
                    chosen.and_then(|lane| Some((lane, goal.is_reached(observation, lane, statement)?.into())));
                let hit =
                    statement.filter(|_| heeds_breakpoints).and_then(|id| breakpoint_hit(observation, chosen, id));
                // A step stays with its work-item.
                found = if hit.as_ref().is_some_and(|hit| Some(hit.0) == chosen) { hit } else { reached.or(hit) };
                found.is_some()
            };
            self.observation.run_until(&self.control, &mut stops).await?;
            if let Some((lane, stop)) = found {
                (self.item, self.stop) = (self.observation.work_item(lane), stop);
                return Ok(());
            }
            match self.next_group(searches).filter(|_| self.observation.fault.is_none()) {
                Some(next) => self.go_on_to(next).await?,
                None => break,
            }
        }
        if self.chosen_lane().is_none() && self.observation.fault.is_none() {
            let last = (0..self.runner.dispatches.len()).rev().find_map(|index| self.runner.group_in(index, self.item));
            self.go_to_group(last.unwrap_or(self.observation.index())).await?;
            self.observation.run_to_end(&self.control).await?;
        }
        self.item = self.observation.work_item(self.lane());
        self.end().await
    }

    /// The very next group, or the chosen work-item's in a later dispatch.
    fn next_group(&self, is_any: bool) -> Option<GroupIndex> {
        let ((dispatch, group), count) = (self.observation.index(), self.runner.dispatches.len());
        match is_any {
            true if group + 1 < group_count(&self.runner.dispatches[dispatch].range) => Some((dispatch, group + 1)),
            true => (dispatch + 1 < count).then_some((dispatch + 1, 0)),
            false => (dispatch + 1..count).find_map(|index| self.runner.group_in(index, self.item)),
        }
    }

    /// The observation is over. Goes to the start of a later group.
    async fn go_on_to(&mut self, next: GroupIndex) -> Flow {
        let log = if self.chosen_lane().is_some() { self.observation.log.clone() } else { Vec::new() };
        match next.0 == self.observation.dispatch {
            true if self.observation.runs_whole_grid => self.go_to_group(next).await?,
            true => self.observation.start_next_group(),
            false => self.observation = self.observe_from(self.observation.progress(), next).await?,
        }
        let room = self.observation.points.log_limit.saturating_sub(self.earlier_log.len());
        self.earlier_log.extend(log.into_iter().take(room));
        Ok(())
    }

    /// Goes to the end of the work-item's last dispatch before this one, and tells whether there is one.
    async fn go_to_earlier_dispatch(&mut self) -> Flow<bool> {
        let Some(index) = self.earlier_dispatch() else { return Ok(false) };
        self.go_to_group(index).await?;
        self.observation.run_to_end(&self.control).await.map(|()| true)
    }

    pub(super) fn earlier_dispatch(&self) -> Option<GroupIndex> {
        (0..self.observation.dispatch).rev().find_map(|index| self.runner.group_in(index, self.item))
    }

    /// When the chosen work-item's last statement before now began.
    pub(super) fn earlier_stop(&self) -> Option<u64> {
        self.observation.lanes.of(self.lane()).stops.into_iter().flatten().find(|&time| time < self.observation.time())
    }

    async fn step_back(&mut self) -> Flow {
        loop {
            if let Some(time) = self.earlier_stop() {
                self.stop = Reason::Step.into();
                return self.observation.seek(time, &self.control).await;
            }
            if !self.go_to_earlier_dispatch().await? {
                return Ok(());
            }
        }
    }

    /// To the last breakpoint before now, or the last statement in a call that is at most `depth` deep, or else the start.
    async fn go_backwards(&mut self, depth: Option<usize>) -> Flow {
        loop {
            let lane = self.lane();
            let matches = |observation: &Observation, statement: u32| {
                let is_outer = depth.is_some_and(|depth| observation.lanes.of(lane).frames.len() <= depth);
                let step = (is_outer && observation.is_active(lane)).then(|| (lane, Reason::Step.into()));
                step.or_else(|| breakpoint_hit(observation, Some(lane), statement))
            };
            if let Some((lane, stop)) = self.observation.search_back(&self.control, &matches).await? {
                (self.item, self.stop) = (self.observation.work_item(lane), stop);
                return Ok(());
            }
            if !self.go_to_earlier_dispatch().await? {
                return self.go_to_first_statement(Reason::Entry).await;
            }
        }
    }

    /// Observes every group, or only the chosen work-item's, until `limit` lines are printed. It keeps no history, so the
    /// session cannot go back afterwards.
    async fn log(&mut self, list: &[Breakpoint], work_item: Option<&[u64]>, limit: usize) -> Flow<Answer> {
        let (mut points, statuses) = Points::new(&self.source, list);
        for (point, status) in list.iter().zip(statuses) {
            let error = status.error.or_else(|| point.log.is_none().then(|| "it has no `log`".to_owned()));
            error.map_or(Ok(()), |error| Err(invalid(format!("the log point on line {}: {error}", point.line))))?;
        }
        // One more line tells that the log was cut.
        (points.log_limit, points.only_logs_for) = (limit.saturating_add(1), work_item.map(id_from).transpose()?);
        (self.observation.points, self.history_bytes) = (points.into(), None);
        let first = if work_item.is_some() { self.runner.find(self.item, None, 0)? } else { (0, 0) };
        self.observation = self.observe_from(self.runner.start(Some(Watch::Nothing)), first).await?;
        let mut lines = Vec::new();
        loop {
            self.observation.run_to_end(&self.control).await?;
            lines.append(&mut self.observation.log);
            match self
                .next_group(work_item.is_none())
                .filter(|_| lines.len() <= limit && self.observation.fault.is_none())
            {
                Some(next) => self.go_on_to(next).await?,
                None => break,
            }
        }
        let is_cut = lines.len() > limit;
        lines.truncate(limit);
        let outcome = match self.finish().await {
            Ok(outcome) => Ok(outcome.into()),
            Err(Halt::Failed(error)) => Err(error),
            Err(Halt::Interrupted) => return Err(Halt::Interrupted),
        };
        Ok(Answer::Logged { lines, is_cut, outcome })
    }
}
