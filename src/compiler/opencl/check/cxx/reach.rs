//! Checks all the functions that some roots can reach, and reports the errors in those.

use rustc_hash::FxHashSet;

use super::{Cxx, InstanceId, error};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::Flag;
use crate::opencl::limits::{MAX_ERRORS, MAX_WARNINGS};

impl<'a> Cxx<'a> {
    /// Checks `roots`, what generated functions call, and all that those may call, directly or through dispatchers.
    pub(super) fn check_reachable(&mut self, roots: Vec<InstanceId>, found: &mut Vec<Diagnostic>) {
        let kernels: Vec<_> = roots.iter().copied().filter(|&id| self[id].declared.has(Flag::Global)).collect();
        let (mut seen, mut reached, mut next) = (FxHashSet::from_iter(roots.iter().copied()), roots, 0);
        let (mut dispatches, mut is_dispatched) = (Vec::new(), FxHashSet::default());
        while self.fatal.is_none() {
            let generated = std::mem::take(&mut self.known.generated);
            let (mut callees, mut used) = (generated.callees, generated.dispatches);
            found.extend(generated.diagnostics);
            if let Some(&id) = reached.get(next) {
                next += 1;
                self.define(id);
                if let Some(outcome) = &self[id].outcome {
                    callees.extend(&outcome.callees);
                    used.extend(&outcome.dispatches);
                }
            }
            dispatches.extend(used.into_iter().filter(|&(dispatch, _)| is_dispatched.insert(dispatch)));
            if next == reached.len() {
                callees.extend(dispatches.iter().flat_map(|&(it, span)| self.targets(it, span).unwrap_or_default()));
            }
            reached.extend(callees.into_iter().filter(|&callee| self.runs_here(callee) && seen.insert(callee)));
            if next == reached.len() && self.known.generated.callees.is_empty() {
                break;
            }
        }
        for (dispatch, span) in dispatches {
            found.extend(self.finish_dispatcher(dispatch, span, &kernels).err().map(|error| *error));
        }
        found.extend(reached.iter().flat_map(|&id| &self[id].outcome).flat_map(|outcome| outcome.diagnostics.clone()));
        let failed = reached.into_iter().find(|&id| self[id].outcome.as_ref().is_some_and(|it| it.has_errors));
        if let Some(id) = failed.filter(|_| !found.iter().any(Diagnostic::is_error)) {
            found.push(*error(self[id].name().span, "this function needs host code that could not be checked"));
        }
    }

    /// Adds each diagnostic once, and says whether none is an error. Only a limit's error is shown if one was exceeded.
    pub(super) fn report(&mut self, mut found: Vec<Diagnostic>, diagnostics: &mut Vec<Diagnostic>) -> bool {
        if found.iter().any(|it| it.is_error() && !it.message.is_empty()) {
            found.retain(|it| !it.message.is_empty());
        }
        let (mut seen, mut counts) = (FxHashSet::default(), [0, 0]);
        for diagnostic in self.fatal.take().map_or(found, |fatal| vec![*fatal]) {
            let (count, most) =
                if diagnostic.is_error() { (&mut counts[0], MAX_ERRORS) } else { (&mut counts[1], MAX_WARNINGS) };
            if *count < most
                && seen.insert((diagnostic.span.start, diagnostic.span.expansion, diagnostic.message.clone()))
            {
                *count += 1;
                diagnostics.push(diagnostic);
            }
        }
        counts[0] == 0
    }
}
