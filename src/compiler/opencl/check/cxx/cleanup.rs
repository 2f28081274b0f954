//! Ends lives: those of temporaries after their full expression, and those of variables wherever control leaves their
//! block. Each way out gets its own copy of the clean-ups, except that of an exception, which lowering adds.

use std::mem::{replace, take};

use clscope_base::sort::sort_by_key;
use rustc_hash::FxHashMap;

use super::{Checked, Cxx, Value, error};
use crate::ir::Conversion;
use crate::opencl::cxx::limits::MAX_LIVE_OBJECTS;
use crate::opencl::tree::*;
use crate::opencl::types::TypeId;
use crate::source::Span;

/// Those of the function being checked.
#[derive(Default)]
pub(super) struct Cleanups {
    /// Those of the open blocks, oldest first.
    active: Vec<ExprId>,
    /// How many of `active` outlive a `break`, and a `continue`.
    kept_by_break: usize,
    kept_by_continue: usize,
    /// Those of the full expression being checked.
    temporaries: Vec<Temporary>,
    /// What that expression has bound to the reference members of aggregates.
    pub bound_to_members: Vec<ExprId>,
    labels: Vec<(LabelId, Vec<ExprId>)>,
    /// Each with an expression that will run its clean-ups, once its label is known.
    gotos: Vec<(LabelId, Vec<ExprId>, ExprId)>,
}

struct Temporary {
    /// The expression that makes it and gives its address.
    address: ExprId,
    storage: VariableId,
    /// Set once it is made, since it may stand in an operand that does not run.
    is_made: VariableId,
    cleanup: ExprId,
}

impl<'a> Cxx<'a> {
    /// Whether the code being checked will be lowered.
    pub(super) fn will_run(&self) -> bool {
        !self.frame.is_search && !self.frame.is_unevaluated
    }

    /// Runs `cleanup` when control leaves the block, whose statements are `out`.
    pub(super) fn defer(&mut self, cleanup: ExprId, out: &mut Vec<Statement>) -> Checked {
        if self.frame.cleanups.active.len() >= MAX_LIVE_OBJECTS {
            let message = format!("too many objects with destructors are alive here: the limit is {MAX_LIVE_OBJECTS}");
            return Err(self.exceed(self.c.span(cleanup), message));
        }
        self.frame.cleanups.active.push(cleanup);
        out.push(Statement::OnThrow(cleanup));
        Ok(())
    }

    /// Defers the destruction of an object, and gives that clean-up if there is one.
    pub(super) fn own(&mut self, object: Value, out: &mut Vec<Statement>) -> Checked<Option<ExprId>> {
        let cleanup = if self.will_run() { self.destroy(object)? } else { None };
        cleanup.map(|cleanup| self.defer(cleanup, out).map(|()| cleanup)).transpose()
    }

    /// The statements of a block, followed by its clean-ups.
    pub(super) fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self, &mut Vec<Statement>) -> T) -> (Vec<Statement>, T) {
        let (kept, mut out) = (self.frame.cleanups.active.len(), Vec::new());
        let result = self.in_block(|cxx| rule(cxx, &mut out));
        if Statement::can_all_complete(&out) {
            out.extend(self.cleanups_after(kept));
        }
        self.frame.cleanups.active.truncate(kept);
        out.shrink_to_fit();
        (out, result)
    }

    pub(super) fn cleanups_after(&mut self, kept: usize) -> Vec<Statement> {
        let cleanups = &self.frame.cleanups.active[kept..];
        self.used.steps += cleanups.len() as u64;
        cleanups.iter().rev().copied().map(Statement::Expression).collect()
    }

    /// Checks the body of a loop or a switch.
    pub(super) fn breakable<T>(&mut self, is_loop: bool, rule: impl FnOnce(&mut Self) -> T) -> T {
        let Cleanups { active, kept_by_break, kept_by_continue, .. } = &mut self.frame.cleanups;
        let for_continue = if is_loop { active.len() } else { *kept_by_continue };
        let outer = (replace(kept_by_break, active.len()), replace(kept_by_continue, for_continue));
        let result = rule(self);
        (self.frame.cleanups.kept_by_break, self.frame.cleanups.kept_by_continue) = outer;
        result
    }

    /// Adds the clean-ups of a jump, or notes those that are active at a label.
    pub(super) fn jump(&mut self, jump: Statement, span: Span) -> Checked<Statement> {
        let Cleanups { ref active, kept_by_break, kept_by_continue, .. } = self.frame.cleanups;
        let mut statements = match jump {
            Statement::Break => self.cleanups_after(kept_by_break),
            Statement::Continue => self.cleanups_after(kept_by_continue),
            Statement::Case(_) if active.len() > kept_by_break => return Err(bypassed(span)),
            Statement::Label(label) if !active.is_empty() => {
                let active = active.clone();
                self.frame.cleanups.labels.push((label, active));
                Vec::new()
            }
            Statement::Goto(label) => {
                let (active, later) = (active.clone(), self.run_statements(Vec::new(), None, span));
                self.used.steps += active.len() as u64;
                self.frame.cleanups.gotos.push((label, active, later));
                vec![Statement::Expression(later)]
            }
            _ => Vec::new(),
        };
        if statements.is_empty() {
            return Ok(jump);
        }
        statements.push(jump);
        Ok(Statement::Block(statements))
    }

    pub(super) fn finish_gotos(&mut self) -> Checked {
        for (label, active, later) in take(&mut self.frame.cleanups.gotos) {
            let kept = self.frame.cleanups.labels.iter().find(|it| it.0 == label).map_or(&[][..], |it| &it.1);
            let ended = active.strip_prefix(kept).ok_or_else(|| bypassed(self.c.span(later)))?;
            let statements = Vec::from_iter(ended.iter().rev().copied().map(Statement::Expression)).into();
            self.c.program[later].kind = ExprKind::Statements(statements, None);
        }
        Ok(())
    }

    /// Gives what evaluates `address`, which makes `object` in `storage`, and has that destroyed later.
    pub(super) fn add_temporary(&mut self, address: ExprId, storage: VariableId, object: Value) -> Checked<ExprId> {
        let Some(destruction) = (if self.will_run() { self.destroy(object)? } else { None }) else {
            return Ok(address);
        };
        let span = self.c.span(address);
        let (is_made, yes) = (self.scratch(TypeId::BOOL, span), self.c.constant(TypeId::BOOL, 1, span));
        let (marking, test) = (self.store(is_made, yes), self.load(is_made, span));
        let (address, cleanup) = (self.with_effects(address, vec![marking]), self.only_if(test, destruction));
        self.frame.cleanups.temporaries.push(Temporary { address, storage, is_made, cleanup });
        Ok(address)
    }

    /// Checks full expressions that stand within another.
    pub(super) fn apart<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = take(&mut self.frame.cleanups.temporaries);
        let result = rule(self);
        self.frame.cleanups.temporaries = outer;
        result
    }

    /// Ends a full expression whose value is not needed.
    pub(super) fn end_effects(&mut self, effects: ExprId) -> ExprId {
        let has_temporaries = !self.frame.cleanups.temporaries.is_empty();
        let effects = if has_temporaries { self.c.retype(effects, TypeId::VOID) } else { effects };
        self.end_expression(effects)
    }

    /// Ends a full expression whose value can be copied as bytes.
    pub(super) fn end_expression(&mut self, value: ExprId) -> ExprId {
        let (mut temporaries, span) = (take(&mut self.frame.cleanups.temporaries), self.c.span(value));
        self.frame.cleanups.bound_to_members.clear();
        match temporaries.len() {
            0 => return value,
            1 => {}
            _ => {
                let order = self.evaluation_order(value);
                sort_by_key(&mut temporaries, |temporary| order.get(&temporary.address).copied());
            }
        }
        let mut statements: Vec<_> = temporaries.iter().map(|it| self.not_yet_made(it)).collect();
        let cleanups = temporaries.iter().rev().map(|it| Statement::Expression(it.cleanup)).collect();
        let (cleanup, (keeping, kept)) = (self.run_statements(cleanups, None, span), self.keep_value(value));
        statements.extend([Statement::OnThrow(cleanup), keeping, Statement::Expression(cleanup)]);
        self.run_statements(statements, kept, span)
    }

    /// Numbers the parts of an expression in the order in which they are complete.
    fn evaluation_order(&self, whole: ExprId) -> FxHashMap<ExprId, usize> {
        let (mut order, mut pending) = (FxHashMap::default(), vec![(whole, false)]);
        while let Some((id, is_complete)) = pending.pop() {
            let (count, kind) = (order.len(), &self.c.program[id].kind);
            if is_complete {
                order.entry(id).or_insert(count);
            } else if !order.contains_key(&id) {
                pending.push((id, true));
                let first = pending.len();
                kind.for_each_operand(|operand| pending.push((operand, false)));
                // An assignment's value comes before its place.
                if !matches!(kind, ExprKind::Assign(..)) {
                    pending[first..].reverse();
                }
            }
        }
        order
    }

    /// A statement that evaluates `value`, and what gives it again after clean-ups have run.
    pub(super) fn keep_value(&mut self, value: ExprId) -> (Statement, Option<ExprId>) {
        let (ty, span) = (self.c.type_of(value), self.c.span(value));
        if self.c.types().is_void(ty) {
            return (Statement::Expression(value), None);
        }
        let kept = self.scratch(ty, span);
        (Statement::Expression(self.store(kept, value)), Some(self.load(kept, span)))
    }

    fn not_yet_made(&mut self, temporary: &Temporary) -> Statement {
        let no = self.c.constant(TypeId::BOOL, 0, self.c.span(temporary.address));
        Statement::Declare(temporary.is_made, Some(Initializer { values: vec![(0, no)], has_gaps: false }))
    }

    /// If a reference or an `initializer_list` is bound to a temporary, gives that the life of a variable. With no block
    /// for its clean-up, it is that of a static one.
    pub(super) fn extend_life(&mut self, mut id: ExprId, out: Option<&mut Vec<Statement>>) -> Checked {
        let storage = loop {
            if let Some(index) = self.frame.cleanups.temporaries.iter().position(|it| it.address == id) {
                let temporary = self.frame.cleanups.temporaries.remove(index);
                let Some(out) = out else { break temporary.storage };
                out.push(self.not_yet_made(&temporary));
                return self.defer(temporary.cleanup, out);
            }
            id = match (&self.c.program[id].kind, self.literal(id)) {
                (_, Some(Initializer { values, .. })) if !values.is_empty() => values[0].1,
                (&ExprKind::CompoundLiteral(storage, _), _) => break storage,
                _ if let Some(&storage) = self.known.temporaries.get(&id) => break storage,
                (
                    &(ExprKind::Retype(inner)
                    | ExprKind::Convert(Conversion::AddressSpace, inner)
                    | ExprKind::Address(inner)
                    | ExprKind::Member(inner, _)
                    | ExprKind::Dereference(inner)),
                    _,
                ) => inner,
                _ => return Ok(()),
            };
        };
        if out.is_none() {
            let variable = &mut self.c.program.variables[storage.0 as usize];
            (variable.storage, variable.ty) = (Storage::Static, variable.ty.in_space(crate::ir::AddressSpace::Global));
        }
        Ok(())
    }
}

fn bypassed(span: Span) -> Box<crate::diagnostic::Diagnostic> {
    error(span, "this jump enters a 'try', or passes the declaration of an object that has a destructor")
        .with_hint("put that declaration in a block of its own")
        .into()
}
