//! What would make a kernel safer or faster on one device, and where in the source.

use serde::Serialize;

use super::KernelReport;
use crate::compiler::diagnostic::{Place, Severity};
use crate::compiler::passes::Synchronization;
use crate::compiler::source::{SourceMap, Span};
use crate::device::kernel::{BlockKind, Saving, Subject, work_items};
use crate::device::occupancy::Limiter;
use crate::device::{KernelModel, Origin};

/// A change that would make a kernel safer, faster or more portable.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Advice {
    pub kind: AdviceKind,
    #[cfg_attr(feature = "typescript", ts(type = r#""warning" | "note""#))]
    pub severity: Severity,
    pub message: String,
    /// The place to change, or else the kernel's name. Absent for a kernel from a code object.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub position: Option<Place>,
    /// Other places that matter, such as the condition above a barrier.
    pub related: Vec<Related>,
}

/// A further place in the source that explains a piece of advice.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "RelatedPlace"))]
pub struct Related {
    pub message: String,
    pub position: Place,
}

/// What a piece of advice is about. A report lists its advice in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum AdviceKind {
    DivergentBarrier,
    Scratch,
    Spill,
    IdleLanes,
    IgnoredAttribute,
    UnsetLocalArgument,
    Occupancy,
    LocalSize,
    Portability,
    DeviceRequest,
    UnusedBinding,
}

/// All advice on a kernel, except that on portability, which needs the other devices.
pub(super) fn advise(
    report: &KernelReport,
    model: &KernelModel,
    subject: &Subject,
    sources: &SourceMap,
) -> Vec<Advice> {
    let mut adviser = Adviser { report, model, sources, advice: Vec::new() };
    adviser.barriers(subject);
    adviser.scratch();
    adviser.spills();
    adviser.idle_lanes();
    adviser.ignored_attribute();
    adviser.unset_arguments();
    if report.launch.error.is_none() {
        adviser.next_step();
        adviser.local_size();
    }
    adviser.advice
}

struct Adviser<'a> {
    report: &'a KernelReport,
    model: &'a KernelModel,
    sources: &'a SourceMap,
    advice: Vec<Advice>,
}

impl Adviser<'_> {
    /// Adds a piece of advice. With [`Span::NONE`], it points at the kernel.
    fn say(&mut self, kind: AdviceKind, severity: Severity, span: Span, message: String) {
        let position = Place::of(span, self.sources).or_else(|| self.report.position.clone());
        self.advice.push(Advice { kind, severity, message, position, related: Vec::new() });
    }

    /// Adds a related place to the last piece of advice.
    fn relate(&mut self, span: Span, message: &'static str) {
        if let (Some(advice), Some(position)) = (self.advice.last_mut(), Place::of(span, self.sources)) {
            advice.related.push(Related { message: message.to_owned(), position });
        }
    }

    /// Where the most registers are live.
    fn peak(&self) -> Span {
        let located = self.model.usage.iter().flat_map(|usage| &usage.pressure).filter(|at| !at.span.is_none());
        located.min_by_key(|at| (std::cmp::Reverse(at.vector), at.span.start)).map_or(Span::NONE, |at| at.span)
    }

    fn barriers(&mut self, subject: &Subject) {
        let synchronization = subject.synchronization.as_ref().filter(|_| subject.declaration.survey.has_barriers);
        for (barrier, condition) in synchronization.map(Synchronization::divergent_barriers).unwrap_or_default() {
            let message = "this barrier is under a condition that can differ between work-items; unless the whole \
                           work-group reaches it, the result is undefined";
            self.say(AdviceKind::DivergentBarrier, Severity::Warning, barrier, message.to_owned());
            self.relate(condition, "work-items can part here");
        }
    }

    fn scratch(&mut self) {
        for variable in self.model.usage.iter().flat_map(|usage| &usage.scratch_variables) {
            let message = format!(
                "the private variable '{}' ({} bytes) probably goes to scratch memory, which is as slow as global \
                 memory; a small array with constant indices stays in registers",
                variable.name, variable.bytes
            );
            self.say(AdviceKind::Scratch, Severity::Warning, variable.span, message);
            self.relate(variable.cause, "this access keeps it in memory");
        }
    }

    fn spills(&mut self) {
        let spilt = self.model.usage.as_ref().and_then(|usage| usage.spill_bytes).filter(|bytes| bytes.value > 0);
        let Some(bytes) = spilt else { return };
        let verb = if bytes.origin == Origin::Estimated { "probably spills about" } else { "spills" };
        let message = format!(
            "the compiler runs out of registers and {verb} {} bytes for each work-item; keep fewer values live at once",
            bytes.value
        );
        self.say(AdviceKind::Spill, Severity::Warning, self.peak(), message);
    }

    fn idle_lanes(&mut self) {
        let split = &self.report.sub_groups;
        if split.idle_lanes == 0 || self.report.launch.error.is_some() {
            return;
        }
        let (size, lanes) = (split.size.value, split.count.value * split.size.value);
        let assuming = if split.size.origin == Origin::Estimated { "if sub-groups are as estimated, " } else { "" };
        let message = format!(
            "{assuming}a work-group of {} leaves {} of the {size} lanes of its last sub-group idle; a multiple of \
             {size} fills them all",
            lanes - split.idle_lanes,
            split.idle_lanes
        );
        self.say(AdviceKind::IdleLanes, Severity::Warning, Span::NONE, message);
    }

    fn ignored_attribute(&mut self) {
        let (model, size) = (self.model, self.model.sub_group_size.value);
        if let Some(required) = model.declaration.required_sub_group_size.filter(|&required| required != size)
            && !model.obeys_required_sub_group_size()
        {
            let id = &model.profile.id;
            let message =
                format!("{id} ignores `intel_reqd_sub_group_size({required})`, and uses sub-groups of {size}");
            self.say(AdviceKind::IgnoredAttribute, Severity::Warning, Span::NONE, message);
        }
    }

    fn unset_arguments(&mut self) {
        for block in self.report.local_memory.blocks.iter().filter(|block| block.bytes == 0) {
            let Some(index) = block.argument else { continue };
            let message = format!(
                "the `local` argument '{}' (index {index}) has no size yet, so local memory and occupancy leave it out",
                block.name
            );
            let span = self.model.declaration.arguments[index].span;
            self.say(AdviceKind::UnsetLocalArgument, Severity::Note, span, message);
        }
    }

    fn next_step(&mut self) {
        let Some(occupancy) = &self.report.occupancy else { return };
        let Some(step) = &occupancy.next_step else { return };
        let savings: Vec<_> = step.savings.iter().map(describe).collect();
        let estimated = if occupancy.origin == Origin::Estimated { "an estimated " } else { "" };
        let (from, to) = (percent(occupancy.fraction), percent(step.fraction));
        let message = format!("saving {} would raise occupancy from {estimated}{from} to {to}", savings.join(" and "));
        let span = match step.savings.first().map(|saving| saving.limiter) {
            Some(Limiter::LocalMemory) => self.largest_local_block(),
            _ => self.peak(),
        };
        self.say(AdviceKind::Occupancy, Severity::Note, span, message);
    }

    fn largest_local_block(&self) -> Span {
        let blocks = self.model.local_layout(&[]).blocks.into_iter().zip(&self.report.local_memory.blocks);
        let declared = blocks.filter(|(block, _)| block.kind != BlockKind::Implementation);
        declared.max_by_key(|(_, reported)| reported.bytes).map_or(Span::NONE, |(block, _)| block.span)
    }

    fn local_size(&mut self) {
        let Some(occupancy) = &self.report.occupancy else { return };
        let current = work_items(&self.report.launch.local).unwrap_or(0);
        let Some(&best) = occupancy.best_local_sizes.iter().min_by_key(|size| size.abs_diff(current)) else { return };
        let point = occupancy.curves.local_size.points.iter().find(|point| point.x == best);
        let Some(point) = point.filter(|point| point.fraction > occupancy.fraction) else { return };
        let proviso = if self.report.local_memory.total > 0 { ", if its local memory stayed the same" } else { "" };
        let (from, to) = (percent(occupancy.fraction), percent(point.fraction));
        let message = format!("a work-group of {best} would raise occupancy from {from} to {to}{proviso}");
        self.say(AdviceKind::LocalSize, Severity::Note, Span::NONE, message);
    }
}

fn describe(&Saving { limiter, from, to }: &Saving) -> String {
    let saved = from - to;
    let plural = if saved == 1 { "" } else { "s" };
    let what = match limiter {
        Limiter::LocalMemory => format!("byte{plural} of local memory"),
        Limiter::ScalarRegisters => format!("scalar register{plural}"),
        _ => format!("vector register{plural}"),
    };
    format!("{saved} {what} ({from} to {to})")
}

/// Small shares keep a decimal, since one wave of 40 is 2.5%.
fn percent(fraction: f64) -> String {
    match (fraction * 1000.0).round() as u64 {
        tenths @ ..100 if tenths % 10 != 0 => format!("{}.{}%", tenths / 10, tenths % 10),
        _ => format!("{}%", (fraction * 100.0).round() as u64),
    }
}
