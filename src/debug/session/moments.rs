//! Going to the moment of a finding, or of a store.
//!
//! `check` runs other code than the debugger does, so its finding gives a place and a work-item, but no time. The checker
//! therefore watches the debugger's code for the groups in question, until it finds the same.

use std::ops::Range;

use clscope::backend::simulator::stepper::{Lane, Stepper, Upcoming};
use clscope::backend::{Dispatch, Finding, FindingKind};
use clscope::cl::check_for;
use clscope::compiler::diagnostic::Place;
use clscope::compiler::source::Span;
use rustc_hash::FxHashMap;

use super::{Session, Stop, id_from};
use crate::observation::Observation;
use crate::progress::{GroupIndex, group_count, locate};
use crate::source::Source;
use crate::task::Flow;
use crate::writers::{Home, Watch, Writer, home_of, overlap};
use crate::{ElementChoice, FindingChoice, FindingSite, Moment, Reason, invalid};

/// Bytes of a store.
type Access = (usize, Range<usize>);

/// Tells the spans that are a site's.
struct SiteTest<'a> {
    source: &'a Source,
    site: &'a FindingSite,
    known: FxHashMap<Span, bool>,
}

impl<'a> SiteTest<'a> {
    fn new(source: &'a Source, site: &'a FindingSite) -> Self {
        Self { source, site, known: FxHashMap::default() }
    }

    fn matches(&mut self, span: Span) -> bool {
        *self
            .known
            .entry(span)
            .or_insert_with(|| Place::of(span, self.source.sources()).as_ref() == Some(&place_of(self.site)))
    }
}

fn place_of(&FindingSite { ref file, line, column, end_line, end_column, .. }: &FindingSite) -> Place {
    Place { file: file.clone(), line, column, end_line, end_column }
}

/// What a lane accesses outside private memory in the stepper's next step.
fn access_of(stepper: &Stepper, lane: Lane) -> Option<Access> {
    let mut access = None;
    stepper.visit_accesses(|target, length| {
        if target.lane == lane && home_of(stepper.memory(), target.store).is_some() {
            access = Some((target.store, target.at..target.at + length));
        }
    });
    access
}

impl Session {
    pub(super) async fn go_to_moment(&mut self, Moment { dispatch, work_item, time }: &Moment) -> Flow {
        let item = id_from(work_item)?;
        let index = self.runner.find(item, Some(*dispatch), 0)?;
        if index != self.observation.index() {
            self.go_to_group(index).await?;
        }
        self.item = item;
        self.observation.seek(*time, &self.control).await?;
        self.stop = Reason::Selected.into();
        if self.observation.is_over { self.end().await } else { self.observation.settle(&self.control).await }
    }

    pub(super) async fn go_to_finding(&mut self, finding: &FindingChoice, related: Option<usize>) -> Flow {
        let site = related.map_or(Some(&finding.site), |index| finding.related.get(index));
        let site = site.ok_or_else(|| invalid(format!("the finding has {} related places", finding.related.len())))?;
        let (dispatch, item) = (finding.dispatch.unwrap_or(0), id_from(&site.work_item)?);
        let [own, index] = [id_from(&finding.site.work_item)?, item].map(|it| self.runner.find(it, Some(dispatch), 0));
        let (own, index) = (own?, index?);
        let (time, access) = self.find_again(finding, own).await?.unzip();
        let (limit, access) = (time.filter(|_| index == own), access.flatten());

        let progress = self.start_of(dispatch).await?;
        let mut observation = self.observe_from(progress, index).await?;
        let lane = locate(&self.runner.dispatches[dispatch].range, item).map_or(0, |(_, lane)| lane);
        // The best visit of the site touches the same bytes, and is the last before the finding. Failing that, the first.
        let (mut test, mut best) = (SiteTest::new(&self.source, site), None::<(bool, u64)>);
        let mut look = |it: &Observation, _| {
            let is_past = limit.is_some_and(|limit| it.time() > limit);
            if it.is_active(lane) && test.matches(it.stepper.span()) && !(is_past && best.is_some()) {
                let touches = access
                    .as_ref()
                    .zip(access_of(&it.stepper, lane))
                    .is_some_and(|(a, b)| a.0 == b.0 && overlap(&a.1, &b.1));
                let is_later_better = if touches { time.is_some() } else { limit.is_some() };
                if best.is_none_or(|(touched, _)| touches & !touched || touches == touched && is_later_better) {
                    best = Some((touches, it.time()));
                }
            }
            best.is_some() && (is_past || time.is_none())
        };
        observation.run_until(&self.control, &mut look).await?;
        let unreached = || {
            invalid(format!(
                "this work-item never gets to line {}: is the finding from this launch and device?",
                site.line
            ))
        };
        observation.seek(best.ok_or_else(unreached)?.1, &self.control).await?;
        (self.observation, self.item) = (observation, item);
        self.earlier_log.clear();
        // Without the earlier groups' history, the checker may not know a value for undefined.
        let doubt =
            if time.is_some() { "" } else { ". This is the first time that it gets here, which may not be that time" };
        self.stop = Stop {
            focus: Some(place_of(site)),
            message: Some(format!("{}{doubt}", site.message)),
            ..Reason::Finding.into()
        };
        Ok(())
    }

    /// The group's time just before the finding's step, and what its work-item accesses there.
    async fn find_again(
        &mut self,
        finding: &FindingChoice,
        (index, group): GroupIndex,
    ) -> Flow<Option<(u64, Option<Access>)>> {
        let (code, range) = (self.runner.code(index, true)?, self.runner.dispatches[index].range);
        let place = |site: &FindingSite| id_from(&site.work_item).ok().and_then(|item| locate(&range, item));
        let lane = place(&finding.site).map_or(0, |(_, lane)| lane);
        let first = finding.related.iter().filter_map(place).map(|(group, _)| group).fold(group, u64::min);
        let is_whole_grid = code.has_grid_barrier();
        let groups = if is_whole_grid { 0..group_count(&range) } else { first..group + 1 };
        let mut progress = self.start_of(index).await?;
        self.runner.reach(&mut progress, (index, groups.start), &self.control).await?;
        let dispatch =
            Dispatch { check: Some(check_for(&self.setup.profile)), ..self.runner.dispatches[index].clone() };
        let mut stepper = Stepper::new(code, &dispatch, groups, progress.memories)?;

        let is_pattern = matches!(finding.kind, FindingKind::BankConflict | FindingKind::Uncoalesced);
        let mut site = SiteTest::new(&self.source, &finding.site);
        let mut related: Vec<_> = finding.related.iter().map(|site| SiteTest::new(&self.source, site)).collect();
        let (mut time, mut seen, mut worst, mut found) = (0, 0, 0, None);
        loop {
            let (is_own, span) = (stepper.group().index == group, stepper.span());
            let is_access =
                is_own && matches!(stepper.upcoming(), Upcoming::Read | Upcoming::Write) && site.matches(span);
            let access = if is_access { access_of(&stepper, lane) } else { None };
            if self.control.tires(4 * stepper.cost()) {
                self.control.rest().await?;
            }
            let has_ended = !matches!(stepper.step(), Ok(false));
            let is_same = |new: &Finding| {
                let are_related = new.related.iter().zip(&mut related).all(|(own, test)| test.matches(own.span));
                new.kind == finding.kind && site.matches(new.site.span) && are_related
            };
            if is_own && stepper.findings()[seen..].iter().any(is_same) {
                return Ok(Some((time, access)));
            }
            if is_pattern && is_access && stepper.worst_waste(span) > worst {
                (worst, found) = (stepper.worst_waste(span), Some((time, access)));
            }
            if has_ended {
                return Ok(found);
            }
            (time, seen) = (time + u64::from(is_own || is_whole_grid), stepper.findings().len());
        }
    }

    pub(super) async fn go_to_store(&mut self, target: &ElementChoice, is_before_now: bool) -> Flow {
        let (home, bytes) = self.bytes_of(target, is_before_now)?;
        let (here, now) = (self.observation.index(), self.observation.time());
        let is_before_now = is_before_now || home.is_none();
        let writer = match home {
            Some(memory) if !is_before_now => {
                let mut progress = self.runner.start(Some(Watch::Only(memory, bytes.clone())));
                self.runner.advance(&mut progress, self.runner.end(), &self.control).await?;
                progress.writers.last(home, &bytes)
            }
            _ => self.last_writers(home, std::slice::from_ref(&bytes)).await?[0],
        };
        let nothing =
            || invalid(if is_before_now { "nothing has written this yet" } else { "no work-item writes this" });
        let index = writer.map(|Writer { dispatch, group, .. }| (dispatch.into(), group)).ok_or_else(nothing)?;
        let end = if is_before_now && index == here { now } else { u64::MAX };

        let progress = self.start_of(index.0).await?;
        let (mut observation, mut last) = (self.observe_from(progress, index).await?, None);
        let mut look = |it: &Observation, _| {
            if it.time() < end && !it.is_over && it.is_running_own_group() && *it.stepper.upcoming() == Upcoming::Write
            {
                last =
                    writing_lane(&it.stepper, home, &bytes).map(|lane| (it.time(), lane, it.stepper.span())).or(last);
            }
            it.time() >= end
        };
        observation.run_until(&self.control, &mut look).await?;
        let (time, lane, span) = last.ok_or_else(nothing)?;
        observation.seek(time, &self.control).await?;
        (self.item, self.observation) = (observation.work_item(lane), observation);
        self.earlier_log.clear();
        self.stop = Stop { focus: Some(self.source.place(span)), ..Reason::Store.into() };
        Ok(())
    }
}

/// The last lane whose write in the stepper's next step touches these bytes.
fn writing_lane(stepper: &Stepper, home: Home, bytes: &Range<usize>) -> Option<Lane> {
    let mut lane = None;
    stepper.visit_accesses(|target, length| {
        if overlap(bytes, &(target.at..target.at + length)) && home_of(stepper.memory(), target.store) == Some(home) {
            lane = Some(target.lane);
        }
    });
    lane
}
