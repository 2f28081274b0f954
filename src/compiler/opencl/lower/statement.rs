//! Statements, lowered to regions that keep the source's structure.

use std::mem::replace;

use super::function::Lowering;
use crate::ir::{Block, Exit, Jump, Label, Op, Remark, Value};
use crate::opencl::limits::MAX_REGION_DEPTH;
use crate::opencl::tree::{Arm, ExprId, ExprKind, Loop, Statement};
use crate::source::Span;

/// An `else if` chain with more arms than this becomes a row of `if`s in one scope, so that its length adds no depth.
const MAX_NESTED_ARMS: usize = 8;

impl Lowering<'_, '_> {
    pub fn statements(&mut self, statements: &[Statement]) {
        let (before, mut first_kept) = (self.last_expression, None);
        for (index, statement) in statements.iter().enumerate() {
            if matches!(statement, Statement::OnThrow(_)) && (self.may_throw || self.handler.is_some()) {
                return self.guarded(&statements[index..]);
            }
            self.statement(statement);
            // What lies between two expressions of these statements is theirs too.
            if self.frees_expressions && self.last_expression > before {
                let first = first_kept.unwrap_or(self.last_expression);
                first_kept = Some(self.tree.expressions.free_within(first..self.last_expression));
            }
        }
    }

    pub fn statement(&mut self, statement: &Statement) {
        let (first_declared, first_begun) = (self.declared.len(), self.begun.len());
        match statement {
            Statement::Block(statements) => {
                self.enter_block(statements);
                self.statements(statements);
            }
            Statement::If(arms, otherwise) if arms.len() > MAX_NESTED_ARMS => self.flat_if(arms, otherwise.as_deref()),
            Statement::If(arms, otherwise) => self.nested_if(arms, otherwise.as_deref()),
            Statement::Loop(source) => self.lower_loop(source),
            Statement::Switch(switch) => self.switch(switch),
            _ => return self.simple_statement(statement),
        }
        // Those of inner blocks too, since a `break` may have passed their ends.
        self.expire_from(first_declared);
        self.begun.truncate(first_begun);
    }

    #[inline(never)]
    fn simple_statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Block(_) | Statement::If(..) | Statement::Loop(_) | Statement::Switch(_) => {
                unreachable!("it holds other statements")
            }
            Statement::Expression(expression) => drop(self.value(*expression)),
            Statement::Declare(variable, initializer) => {
                self.declare(*variable);
                if let Some(initializer) = initializer.as_ref().filter(|_| self.is_automatic(*variable)) {
                    self.initialize(*variable, initializer);
                }
            }
            Statement::Label(label) | Statement::Case(label) => {
                if self.is_unstructured {
                    let label = self.label(*label);
                    self.builder.goto_target(label);
                    // A function with more labels is refused, and must not take quadratic time first.
                    if self.label_count() <= MAX_REGION_DEPTH {
                        self.builder.remark(Remark::InScope(self.begun.clone().into()), &[]);
                    }
                }
            }
            Statement::Goto(label) => {
                let label = self.label(*label);
                self.builder.exit(Jump::Goto(label), &[]);
            }
            Statement::Break => self.builder.exit(self.break_jump, &[]),
            Statement::Continue => self.builder.exit(self.continue_jump, &[]),
            Statement::Return(value, span) => self.lower_return(*value, *span),
            Statement::Throw => self.unwind(),
            Statement::Try(parts) => self.lower_try(parts),
            Statement::OnThrow(_) => {}
            Statement::Mark(statement) => {
                self.has_marks = true;
                self.builder.remark(Remark::Statement(*statement), &[]);
            }
        }
    }

    fn lower_return(&mut self, value: Option<ExprId>, span: Span) {
        let mut values = self.values(value.as_slice());
        self.builder.span = span;
        if let (Some(pointer), Some(value)) = (self.result_pointer, value) {
            let ty = self.type_of(value);
            self.store(&self.memory_at(pointer, ty).into(), ty, &std::mem::take(&mut values));
        }
        self.return_normally(values);
    }

    /// Adds a scope around what `body` adds, which may break from it.
    pub fn scope(&mut self, span: Span, body: impl FnOnce(&mut Self, Label)) {
        let label = self.builder.function.new_label();
        self.builder.begin_block();
        body(self, label);
        self.end_scope(label, span);
    }

    #[inline(never)]
    pub fn end_scope(&mut self, label: Label, span: Span) {
        let block = self.builder.end_block(Jump::Break(label), &[]);
        self.builder.span = span;
        self.builder.region(Op::Scope(label), &[], vec![block], &[]);
    }

    /// A condition's value if it is known and no `goto` could enter the code that it skips.
    fn known_condition(&self, condition: Value) -> Option<bool> {
        self.builder.function.as_constant(condition).filter(|_| !self.is_unstructured).map(|bits| bits != 0)
    }

    #[inline(never)]
    fn nested_if(&mut self, arms: &[Arm], otherwise: Option<&Statement>) {
        let mut open = Vec::new();
        let mut last = otherwise;
        for arm in arms {
            let condition = self.scalar(arm.condition);
            match self.known_condition(condition) {
                Some(false) => {}
                Some(true) => {
                    last = Some(&arm.body);
                    break;
                }
                None => {
                    let label = self.builder.function.new_label();
                    self.builder.begin_block();
                    self.statement(&arm.body);
                    open.push((condition, label, self.builder.end_block(Jump::Break(label), &[]), arm.span));
                    self.builder.begin_block();
                }
            }
        }
        if let Some(last) = last {
            self.statement(last);
        }
        self.close_arms(open);
    }

    /// Ends the `else` block that each arm left open, innermost first.
    #[inline(never)]
    fn close_arms(&mut self, open: Vec<(Value, Label, Block, Span)>) {
        for (condition, label, if_true, span) in open.into_iter().rev() {
            let if_false = self.builder.end_block(Jump::Break(label), &[]);
            self.builder.span = span;
            self.builder.region(Op::If(label), &[condition], vec![if_true, if_false], &[]);
        }
    }

    #[inline(never)]
    fn flat_if(&mut self, arms: &[Arm], otherwise: Option<&Statement>) {
        self.scope(arms[0].span, |this, end| {
            for arm in arms {
                let condition = this.scalar(arm.condition);
                this.when(condition, arm.span, |this| {
                    this.statement(&arm.body);
                    this.builder.exit(Jump::Break(end), &[]);
                });
            }
            if let Some(otherwise) = otherwise {
                this.statement(otherwise);
            }
        });
    }

    /// Adds an `if` with no `else`.
    pub fn when(&mut self, condition: Value, span: Span, body: impl FnOnce(&mut Self)) {
        match self.known_condition(condition) {
            Some(false) => {}
            Some(true) => body(self),
            None => {
                let label = self.builder.function.new_label();
                self.builder.begin_block();
                body(self);
                let block = self.builder.end_block(Jump::Break(label), &[]);
                self.builder.begin_block();
                self.close_arms(vec![(condition, label, block, span)]);
            }
        }
    }

    #[inline(never)]
    fn lower_loop(&mut self, source: &Loop) {
        let is_false = |id| matches!(self.tree[id].kind, ExprKind::Constant(0));
        let runs_once = !source.tests_first && source.condition.is_some_and(is_false);
        if runs_once && !source.exits.has_break && !source.exits.has_continue {
            return self.statement(&source.body);
        }
        if runs_once {
            return self.scope(source.span, |this, end| this.loop_body(source, Jump::Break(end), Jump::Break(end)));
        }
        let label = self.builder.function.new_label();
        self.builder.begin_block();
        if source.tests_first {
            self.leave_unless(source.condition, label);
        }
        if source.exits.has_continue && (source.step.is_some() || !source.tests_first) {
            self.scope(source.span, |this, end| this.loop_body(source, Jump::Break(label), Jump::Break(end)));
        } else {
            self.loop_body(source, Jump::Break(label), Jump::Continue(label));
        }
        self.end_loop(source, label);
    }

    #[inline(never)]
    fn end_loop(&mut self, source: &Loop, label: Label) {
        self.values(source.step.as_slice());
        if !source.tests_first {
            self.leave_unless(source.condition, label);
        }
        let body = self.builder.end_block(Jump::Continue(label), &[]);
        self.builder.span = source.span;
        self.builder.region(Op::Loop { label, unroll: source.unroll }, &[], vec![body], &[]);
    }

    fn loop_body(&mut self, source: &Loop, on_break: Jump, on_continue: Jump) {
        let outer = (replace(&mut self.break_jump, on_break), replace(&mut self.continue_jump, on_continue));
        self.statement(&source.body);
        (self.break_jump, self.continue_jump) = outer;
    }

    #[inline(never)]
    fn leave_unless(&mut self, condition: Option<ExprId>, target: Label) {
        let Some(condition) = condition else { return };
        let value = self.scalar(condition);
        if self.builder.function.as_constant(value) != Some(1) {
            let label = self.builder.function.new_label();
            let blocks = vec![jump_block(Jump::Break(label), &[]), jump_block(Jump::Break(target), &[])];
            self.builder.span = self.tree[condition].span;
            self.builder.region(Op::If(label), &[value], blocks, &[]);
        }
    }
}

/// A block that does nothing but leave.
pub(super) fn jump_block(jump: Jump, values: &[Value]) -> Block {
    Block { exit: Exit::new(jump, values), ..Block::default() }
}
