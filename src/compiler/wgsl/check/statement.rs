//! Statements, and the specification's behaviour analysis: the ways in which control can leave each.

use rustc_hash::FxHashMap;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::limits::{MAX_MEMBERS, MAX_STATEMENT_DEPTH};
use crate::wgsl::syntax::{self, Attribute, AttributeKind, Expr, StatementKind as Syntax};
use crate::wgsl::tree::{Behavior, Block, Case, ExprId, LocalId, LocalKind, Loop, Phase, Statement, StatementKind};
use crate::wgsl::types::{Scalar, Type, TypeId};
use crate::wgsl::words::Stage;

pub enum Enclosing {
    Switch,
    /// With its first `continue`, and how many locals were declared by then.
    Loop(Option<(Span, u32)>),
    /// With the locals whose declarations a `continue` skips, and that `continue`.
    Continuing(std::ops::Range<u32>, Span),
}

/// `None` if the statement has an error. Its behaviour is known all the same.
type Checked = (Option<StatementKind>, Behavior);

impl<'a> Checker<'a> {
    pub(super) fn block(&mut self, block: &'a syntax::Block<'a>) -> Block {
        let filters = self.enter(&block.attributes, block.span);
        let checked = self.statements(&block.statements, block.span);
        self.leave(filters);
        checked
    }

    /// Goes into a statement or block.
    fn enter(&mut self, attributes: &[Attribute], span: Span) -> super::Filters {
        self.body.depth += 1;
        if self.body.depth == MAX_STATEMENT_DEPTH + 1 {
            let message =
                format!("statements are nested or chained too deeply: the limit is {MAX_STATEMENT_DEPTH} levels");
            let error = Diagnostic::error(Span { end: span.start + 1, ..span }, message);
            self.report.wgpu_only("depth", error.with_hint("use a `switch`, or split it up into functions"));
        }
        self.allow(attributes, &[AttributeKind::Diagnostic], "a statement");
        if let Some(first) = attributes.first() {
            self.report.firefox(first.span, "takes @diagnostic only before 'fn'");
        }
        self.apply_filters(attributes, false)
    }

    fn leave(&mut self, filters: super::Filters) {
        (self.body.depth, self.filters) = (self.body.depth - 1, filters);
    }

    fn statements(&mut self, statements: &'a [syntax::Statement<'a>], span: Span) -> Block {
        let mut block = Block { span, statements: Vec::with_capacity(statements.len()), ..Block::default() };
        statements.iter().for_each(|statement| self.append(statement, &mut block));
        block
    }

    fn append(&mut self, statement: &'a syntax::Statement<'a>, block: &mut Block) {
        let (kind, behavior) = match &statement.kind {
            // These are not of the typed block: `plain_loop` takes the last two.
            Syntax::Assert(condition) => return self.const_assert(condition).unwrap_or_default(),
            Syntax::Continuing(_) | Syntax::BreakIf(_) => return,
            Syntax::Block(inner) => {
                let inner = self.block(inner);
                let behavior = inner.behavior;
                (Some(StatementKind::Block(inner)), behavior)
            }
            _ => {
                let filters = self.enter(&statement.attributes, statement.span);
                let checked = self.statement(statement);
                self.leave(filters);
                checked
            }
        };
        block.behavior = block.behavior.then(behavior);
        self.body.lacks_statements |= kind.is_none();
        block.statements.extend(kind.map(|kind| Statement { kind, span: statement.span, behavior }));
    }

    fn statement(&mut self, statement: &'a syntax::Statement<'a>) -> Checked {
        let span = statement.span;
        match &statement.kind {
            Syntax::If(arms, otherwise) => self.if_statement(arms, otherwise.as_ref()),
            Syntax::Switch(selector, attributes, cases) => self.switch(selector, attributes, cases),
            Syntax::Loop(body) => self.plain_loop(body, span),
            Syntax::For(whole) => self.for_loop(whole, span),
            Syntax::Break => (self.break_statement(span), Behavior::BREAK),
            Syntax::Continue => (self.continue_statement(span), Behavior::CONTINUE),
            Syntax::Return(value) => (self.return_statement(value.as_deref(), span), Behavior::RETURN),
            simple => (self.simple_statement(simple, span), Behavior::NEXT),
        }
    }

    #[inline(never)]
    fn simple_statement(&mut self, kind: &'a Syntax<'a>, span: Span) -> Option<StatementKind> {
        match kind {
            Syntax::Declare(binding) => {
                let (local, id) = (self.local(binding), LocalId(self.body.roots.len() as u32));
                let is_pointer = local.kind == LocalKind::Let && matches!(self.get(local.ty), Type::Pointer(_));
                self.body.roots.push(local.initializer.filter(|_| is_pointer).and_then(|pointer| self.root(pointer)));
                let is_whole = local.initializer.is_some() == binding.value.is_some();
                self.body.function.locals.push(local);
                is_whole.then_some(StatementKind::Declare(id))
            }
            Syntax::Assign(target, op, value) => self.assign(target, *op, Some(value), span),
            Syntax::Step(target, op) => self.assign(target, Some(*op), None, span),
            Syntax::Ignore(value) => self.value(value).map(StatementKind::Evaluate),
            Syntax::Call(call) => self.call_statement(call).map(StatementKind::Evaluate),
            _ => {
                self.only_in(&[Stage::Fragment], "'discard'", span);
                Some(StatementKind::Discard)
            }
        }
    }

    fn condition(&mut self, condition: &'a Expr<'a>) -> Option<ExprId> {
        self.value_of_type(condition, Scalar::Bool.id(), "a condition")
    }

    #[inline(never)]
    fn if_statement(
        &mut self,
        arms: &'a [(Expr<'a>, syntax::Block<'a>)],
        otherwise: Option<&'a syntax::Block<'a>>,
    ) -> Checked {
        let (depth, mut checked, mut behavior) = (self.body.depth, Vec::with_capacity(arms.len()), Behavior::NONE);
        for (index, (condition, body)) in arms.iter().enumerate() {
            if index > 0 {
                self.enter(&[], condition.span);
            }
            let (condition, body) = (self.condition(condition), self.block(body));
            behavior = behavior.or(body.behavior);
            checked.extend(condition.map(|condition| (condition, body)));
        }
        let otherwise = otherwise.map(|body| self.block(body));
        self.body.depth = depth;
        behavior = behavior.or(otherwise.as_ref().map_or(Behavior::NEXT, |body| body.behavior));
        ((checked.len() == arms.len()).then_some(StatementKind::If { arms: checked, otherwise }), behavior)
    }

    #[inline(never)]
    fn switch(&mut self, selector: &'a Expr<'a>, attributes: &[Attribute], cases: &'a [syntax::Case<'a>]) -> Checked {
        let head = self.switch_head(selector, cases);
        let filters = self.enter(attributes, selector.span);
        self.body.enclosing.push(Enclosing::Switch);
        let bodies: Vec<_> = cases.iter().map(|case| self.block(&case.body)).collect();
        self.body.enclosing.pop();
        self.leave(filters);
        let behavior = bodies.iter().fold(Behavior::NONE, |all, body| all.or(body.behavior)).after_breaks();
        let Some((selector, values)) = head else {
            return (None, if cases.is_empty() { Behavior::NEXT } else { behavior });
        };
        let mut values = values.into_iter();
        let case = |(case, body): (&syntax::Case, Block)| Case {
            values: values.by_ref().take(case.values.len()).collect(),
            is_default: !case.defaults.is_empty(),
            body,
        };
        (Some(StatementKind::Switch { selector, cases: cases.iter().zip(bodies).map(case).collect() }), behavior)
    }

    /// The selector, and the values of all the cases.
    fn switch_head(&mut self, selector: &'a Expr<'a>, cases: &'a [syntax::Case<'a>]) -> Option<(ExprId, Vec<i128>)> {
        let mut all = vec![self.early_integer(selector, Phase::Runtime, "a switch's selector")];
        for value in cases.iter().flat_map(|case| &case.values) {
            all.push(self.early_integer(value, Phase::Const, "a case"));
        }
        let mut defaults = cases.iter().flat_map(|case| &case.defaults);
        match (defaults.next(), defaults.next()) {
            (None, _) => self.report.error(selector.span, "a switch needs a 'default'"),
            (_, Some(second)) => self.report.error(*second, "a switch can have only one 'default'"),
            _ if all.len() > MAX_MEMBERS + 1 => {
                self.report.error(selector.span, &format!("there are too many cases: the limit is {MAX_MEMBERS}"));
            }
            _ => {}
        }
        let all = all.into_iter().collect::<Option<Vec<_>>>()?;
        let ty = all
            .iter()
            .map(|&it| self.type_of(it))
            .find(|&ty| ty != Scalar::AbstractInt.id())
            .unwrap_or(Scalar::I32.id());
        let (selector, mut values, mut seen) = (self.convert(all[0], ty)?, Vec::new(), FxHashMap::default());
        for &case in &all[1..] {
            let case = self.coerce(case, ty, "a case of this switch")?;
            let (value, span) = (self.module.constant(case)?.int(), self.span_of(case));
            if let Some(earlier) = seen.insert(value as u32, span) {
                self.report
                    .add(Diagnostic::error(span, "this case is given twice").with_note(earlier, "the first is here"));
            }
            values.push(value);
        }
        Some((selector, values))
    }

    #[inline(never)]
    fn plain_loop(&mut self, body: &'a syntax::Block<'a>, span: Span) -> Checked {
        let filters = self.enter(&body.attributes, body.span);
        self.body.enclosing.push(Enclosing::Loop(None));
        let mut whole = Loop { body: self.statements(&body.statements, body.span), ..Loop::default() };
        let (first_continue, declared) = (self.body.enclosing.pop(), self.body.roots.len() as u32);
        let mut can_break = false;
        if let Some(Syntax::Continuing(continuing)) = body.statements.last().map(|last| &last.kind) {
            let (at, from) =
                if let Some(Enclosing::Loop(Some(first))) = first_continue { first } else { (span, declared) };
            self.body.enclosing.push(Enclosing::Continuing(from..declared, at));
            self.enter(&continuing.attributes, continuing.span);
            whole.continuing = self.statements(&continuing.statements, continuing.span);
            if let Some(Syntax::BreakIf(condition)) = continuing.statements.last().map(|last| &last.kind) {
                (whole.break_if, can_break) = (self.condition(condition), true);
                self.body.lacks_statements |= whole.break_if.is_none();
            }
            self.body.depth -= 1;
            self.body.enclosing.pop();
        }
        self.leave(filters);
        let can_break = can_break && whole.body.behavior != Behavior::RETURN;
        self.finish_loop(whole, can_break, span)
    }

    #[inline(never)]
    fn for_loop(&mut self, parts: &'a syntax::For<'a>, span: Span) -> Checked {
        let mut outer = self.statements(parts.initializer.as_slice(), span);
        let condition = parts.condition.as_ref().and_then(|condition| self.condition(condition));
        self.body.lacks_statements |= condition.is_some() != parts.condition.is_some();
        let continuing = self.statements(parts.update.as_slice(), parts.update.as_ref().map_or(span, |it| it.span));
        self.body.enclosing.push(Enclosing::Loop(None));
        let whole = Loop { condition, body: self.block(&parts.body), continuing, break_if: None };
        self.body.enclosing.pop();
        match self.finish_loop(whole, parts.condition.is_some(), span) {
            (Some(kind), behavior) if parts.initializer.is_some() => {
                outer.statements.push(Statement { kind, span, behavior });
                (Some(StatementKind::Block(Block { behavior, ..outer })), behavior)
            }
            alone => alone,
        }
    }

    fn finish_loop(&mut self, whole: Loop, can_break: bool, span: Span) -> Checked {
        let exits = whole.body.behavior.without(Behavior::NEXT.or(Behavior::CONTINUE));
        let behavior = if can_break { exits.or(Behavior::BREAK) } else { exits }.after_breaks();
        if behavior == Behavior::NONE {
            let head = Span { end: whole.body.span.start, ..span };
            return (self.fail(head, "this loop never ends: it has no 'break' or 'return'"), Behavior::RETURN);
        }
        (Some(StatementKind::Loop(whole.into())), behavior)
    }

    fn break_statement(&mut self, span: Span) -> Option<StatementKind> {
        match self.body.enclosing.last() {
            None => self.fail(span, "'break' must be in a loop or a switch"),
            Some(Enclosing::Continuing(..)) => self.fail(span, "only 'break if', at its end, can leave 'continuing'"),
            _ => Some(StatementKind::Break),
        }
    }

    fn continue_statement(&mut self, span: Span) -> Option<StatementKind> {
        match self.body.enclosing.iter_mut().rfind(|it| !matches!(it, Enclosing::Switch)) {
            Some(Enclosing::Loop(first)) => _ = first.get_or_insert((span, self.body.roots.len() as u32)),
            Some(_) => return self.fail(span, "'continue' cannot be in 'continuing'"),
            None => return self.fail(span, "'continue' must be in a loop"),
        }
        Some(StatementKind::Continue)
    }

    /// Checks that no `continue` can skip the declaration of `local` on its way to this use.
    pub(super) fn check_not_skipped(&mut self, local: LocalId, span: Span) {
        for enclosing in &self.body.enclosing {
            if let Enclosing::Continuing(skipped, at) = enclosing
                && skipped.contains(&local.0)
            {
                let message = format!("this skips the declaration of '{}'", self.body.function[local].name);
                self.report.add(Diagnostic::error(*at, message).with_note(span, "'continuing' uses it here"));
            }
        }
    }

    #[inline(never)]
    fn return_statement(&mut self, value: Option<&'a Expr<'a>>, span: Span) -> Option<StatementKind> {
        if self.body.enclosing.iter().any(|it| matches!(it, Enclosing::Continuing(..))) {
            return self.fail(span, "'return' cannot be in 'continuing'");
        }
        let value = match (value, self.body.function.result) {
            (None, TypeId::VOID | TypeId::ERROR) => None,
            (None, ty) => {
                return self.fail(span, &format!("this function must return a value of type {}", self.name(ty)));
            }
            (Some(value), TypeId::VOID) => {
                return self.fail_with_hint(value.span, "this function has no result", "declare one with `-> TYPE`");
            }
            (Some(value), ty) => Some(self.value_of_type(value, ty, "the result")?),
        };
        Some(StatementKind::Return(value))
    }
}
