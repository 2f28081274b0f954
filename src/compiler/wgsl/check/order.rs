//! Puts the module's declarations in an order where each follows those that it uses.

use rustc_hash::FxHashMap;

use super::Checker;
use super::names::Global;
use crate::diagnostic::Diagnostic;
use crate::wgsl::parse::redeclared;
use crate::wgsl::syntax::{Declaration, DeclarationKind};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    /// With its place in the path from the root.
    Open(usize),
    Done,
}

/// How many steps of a cycle get a note.
const MAX_NOTES: usize = 8;

impl<'a> Checker<'a> {
    /// Also declares each name, as [`Global::Failed`] until its declaration has passed.
    pub(super) fn in_order_of_use(&mut self) -> Vec<&'a Declaration<'a>> {
        let all = &self.shader.declarations;
        let mut indices = FxHashMap::default();
        for (index, Declaration { name, .. }) in all.iter().enumerate().filter(|(_, it)| !it.name.text.is_empty()) {
            if let Some(&(_, earlier)) = self.globals.get(name.text) {
                self.report.add(redeclared(*name, earlier));
            } else {
                self.globals.insert(name.text, (Global::Failed, name.span));
                indices.insert(name.text, index);
            }
        }
        let (mut order, mut visits) = (Vec::new(), vec![Visit::NotYet; all.len()]);
        for root in 0..all.len() {
            // Each declaration on the path, with how many of its uses have been followed.
            let mut path = Vec::from_iter((visits[root] == Visit::NotYet).then_some((root, 0)));
            while let Some((index, followed)) = path.pop() {
                let Some(name) = all[index].uses.get(followed) else {
                    visits[index] = Visit::Done;
                    order.push(&all[index]);
                    continue;
                };
                visits[index] = Visit::Open(path.len());
                path.push((index, followed + 1));
                match indices.get(name.text).map(|&used| (used, visits[used])) {
                    Some((used, Visit::NotYet)) => path.push((used, 0)),
                    Some((_, Visit::Open(start))) if self.unresolved.insert(name.text) => self.cycle(&path[start..]),
                    _ => {}
                }
            }
        }
        order
    }

    fn cycle(&mut self, path: &[(usize, usize)]) {
        let all = &self.shader.declarations;
        let first = &all[path[0].0];
        let fault = match first.kind {
            DeclarationKind::Function(_) => "calls itself, and WGSL has no recursion",
            _ => "is defined in terms of itself",
        };
        let mut error = Diagnostic::error(first.name.span, format!("'{}' {fault}", first.name.text));
        for &(index, followed) in path.iter().take(MAX_NOTES) {
            let used = all[index].uses[followed - 1];
            error = error.with_note(used.span, format!("'{}' uses '{}' here", all[index].name.text, used.text));
        }
        self.report.add(error);
    }
}
