//! The specification's alias analysis: a call may not give a function two names for memory that it writes.

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::wgsl::limits::MAX_PARAMETERS;
use crate::wgsl::tree::{ExprId, ExprKind, FunctionId, LocalId, LocalKind, VariableId};

/// The name through which a function first reaches some memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    Variable(VariableId),
    Parameter(u32),
    Local(LocalId),
}

/// A set of bits: the parameters first, and then the module's variables. Callers never see a function's own variables.
#[derive(Default)]
pub struct Roots(Vec<u64>);

const PARAMETER_WORDS: usize = MAX_PARAMETERS.div_ceil(64);

impl Roots {
    fn bit(root: Root) -> Option<usize> {
        match root {
            Root::Parameter(index) => Some(index as usize),
            Root::Variable(id) => Some(64 * PARAMETER_WORDS + id.0 as usize),
            Root::Local(_) => None,
        }
    }

    fn has(&self, root: Root) -> bool {
        Self::bit(root).is_some_and(|bit| self.0.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1))
    }

    fn add(&mut self, root: Root) {
        if let Some(bit) = Self::bit(root) {
            self.0.resize(self.0.len().max(bit / 64 + 1), 0);
            self.0[bit / 64] |= 1 << (bit % 64);
        }
    }

    fn add_variables(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).skip(PARAMETER_WORDS).for_each(|(own, others)| *own |= others);
    }
}

impl Checker<'_> {
    /// The root of a pointer or a reference.
    pub(super) fn root(&self, mut id: ExprId) -> Option<Root> {
        loop {
            self.module.types.view(self.type_of(id))?;
            id = match self.module[id].kind {
                ExprKind::Variable(variable) => return Some(Root::Variable(variable)),
                ExprKind::Local(local) if self.body.function[local].kind == LocalKind::Var => {
                    return Some(Root::Local(local));
                }
                ExprKind::Local(local) => return self.body.roots[local.0 as usize],
                ref derived => *derived.operands().first()?,
            };
        }
    }

    pub(super) fn note_access(&mut self, view: ExprId, reads: bool, writes: bool) {
        let Some(root) = self.root(view) else { return };
        if reads {
            self.body.effects.reads.add(root);
        }
        if writes {
            self.body.effects.writes.add(root);
        }
    }

    pub(super) fn check_aliasing(&mut self, callee: FunctionId, arguments: &[ExprId]) {
        let effects = &self.effects[callee.0 as usize];
        self.body.effects.reads.add_variables(&effects.reads);
        self.body.effects.writes.add_variables(&effects.writes);
        // Each pointer so far, with whether the callee reads and writes through it.
        let mut earlier: Vec<(Root, ExprId, (bool, bool))> = Vec::new();
        for (index, &argument) in arguments.iter().enumerate() {
            let Some(root) = self.root(argument) else { continue };
            let effects = &self.effects[callee.0 as usize];
            let use_of = |root| (effects.reads.has(root), effects.writes.has(root));
            let (reads, writes) = use_of(Root::Parameter(index as u32));
            let clashes = |(other_reads, other_writes)| (writes && other_reads) || ((reads || writes) && other_writes);
            let (span, name) = (self.span_of(argument), &self.module[callee].name);
            if let Some((_, other, _)) = earlier.iter().find(|(other, _, used)| *other == root && clashes(*used)) {
                let message =
                    format!("two arguments point into the same variable, and '{name}' writes through one of them");
                let error = Diagnostic::error(span, message).with_note(self.span_of(*other), "the other is here");
                self.report.add(error.with_hint("pass a value, or a pointer to a copy"));
            } else if let Root::Variable(variable) = root
                && clashes(use_of(root))
            {
                let variable = &self.module[variable].name;
                let message =
                    format!("'{name}' uses '{variable}' both by name and through this pointer, and writes to it");
                self.report.add(Diagnostic::error(span, message).with_hint("use only one of the two"));
            }
            earlier.push((root, argument, (reads, writes)));
            self.note_access(argument, reads, writes);
        }
    }
}
