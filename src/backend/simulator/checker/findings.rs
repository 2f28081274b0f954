//! Collects findings, and counts repeats.

use rustc_hash::FxHashMap;

use crate::{Finding, FindingKind, Site};
use clscope_base::sort::sort_by_key;
use clscope_compiler::source::Span;

/// The most findings of each kind.
const MAX_FINDINGS: usize = 100;

#[derive(Default)]
pub struct Findings {
    list: Vec<Finding>,
    /// Each finding's index in `list`, or `None` if it came after the limit.
    positions: FxHashMap<(FindingKind, [Span; 2]), Option<usize>>,
}

impl Findings {
    /// Counts `count` occurrences at a pair of places, in either order; a fault at one place gives it twice. `describe`
    /// is called only for the first occurrence.
    pub fn add(
        &mut self,
        kind: FindingKind,
        mut places: [Span; 2],
        count: u64,
        describe: impl FnOnce() -> (Site, Vec<Site>),
    ) {
        // This runs for every racing access, and `sort_by_key` allocates.
        let [first, second] = places.map(|span| (span.start, span.end, span.expansion));
        if first > second {
            places.reverse();
        }
        let position = *self.positions.entry((kind, places)).or_insert_with(|| {
            (self.list.iter().filter(|finding| finding.kind == kind).count() < MAX_FINDINGS).then(|| {
                let (site, related) = describe();
                self.list.push(Finding { kind, site, count: 0, related });
                self.list.len() - 1
            })
        });
        if let Some(position) = position {
            self.list[position].count += count;
        }
    }

    pub fn as_slice(&self) -> &[Finding] {
        &self.list
    }

    /// Errors before notes, each in the order in which they happened, since a first fault often causes the next.
    pub fn into_sorted(mut self) -> Vec<Finding> {
        sort_by_key(&mut self.list, |finding| finding.kind.severity());
        self.list
    }
}
