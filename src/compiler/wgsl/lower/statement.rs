//! Statements and control flow.

use smallvec::smallvec;

use super::function::Lowerer;
use crate::ir::{self, BinaryOp, Comparison, Jump, Label, Op, Type, UnaryOp, UnrollHint, Value};
use crate::wgsl::tree::{Block, Case, ExprId, Local, LocalId, LocalKind, Loop, StatementKind};

impl Lowerer<'_, '_> {
    fn block(&mut self, block: &Block) {
        let outer = self.scope;
        self.statements(block);
        self.scope = outer;
    }

    /// Leaves what they declare in scope.
    pub fn statements(&mut self, block: &Block) {
        for statement in &block.statements {
            if !self.builder.is_reachable() || !self.has_room() {
                return;
            }
            self.builder.span = statement.span;
            self.mark_statement(statement, block.span);
            self.statement(&statement.kind);
        }
    }

    pub fn has_room(&mut self) -> bool {
        self.output.has_room(self.builder.function.value_count(), self.builder.span)
    }

    fn statement(&mut self, statement: &StatementKind) {
        match *statement {
            StatementKind::Block(ref block) => self.block(block),
            StatementKind::Declare(local) => self.declaration(local),
            StatementKind::Assign { target, op, value } => self.assign(target, op, value),
            StatementKind::Evaluate(value) if self.source.tree.constant(value).is_some() => {}
            StatementKind::Evaluate(value) => _ = self.values(value),
            StatementKind::If { ref arms, ref otherwise } => self.if_statement(arms, otherwise.as_ref()),
            StatementKind::Switch { selector, ref cases } => self.switch(selector, cases),
            StatementKind::Loop(ref statement) => self.loop_statement(statement),
            StatementKind::Break => self.builder.exit(self.break_to.map_or(Jump::Unreachable, Jump::Break), &[]),
            StatementKind::Continue => {
                self.continue_to = self.continue_to.map(|(label, _)| (label, true));
                self.builder.exit(self.continue_to.map_or(Jump::Unreachable, |(label, _)| Jump::Break(label)), &[]);
            }
            StatementKind::Return(value) => self.return_value(value),
            StatementKind::Discard => _ = self.builder.emit(Op::Opaque("`discard`".into()), &[], &[]),
        }
    }

    #[inline(never)]
    fn declaration(&mut self, id: LocalId) {
        let Local { ref name, span, kind, ty, type_span, initializer } = self.function[id];
        if initializer.is_none() && self.continue_to.is_some() {
            self.output.zeroed_in_loops.push(type_span);
        }
        self.locals[id.0 as usize] = match (kind, initializer) {
            (LocalKind::Var, _) => smallvec![self.declare(name, ty, span, initializer)],
            (LocalKind::Let, Some(initializer)) => self.values(initializer),
            _ => Default::default(),
        };
        self.mark_local(id);
    }

    /// Builds a block with `fill`. The block ends with `jump`, unless `fill` gives it another exit.
    fn nested(&mut self, jump: Jump, fill: impl FnOnce(&mut Self)) -> ir::Block {
        let span = self.builder.span;
        self.builder.begin_block();
        fill(self);
        self.builder.span = span;
        self.builder.end_block(jump, &[])
    }

    /// With `else if`, each arm leaves a scope around them all, so that a long chain does not nest.
    fn if_statement(&mut self, arms: &[(ExprId, Block)], otherwise: Option<&Block>) {
        let Some(((condition, last), earlier)) = arms.split_last() else { return };
        if earlier.is_empty() {
            return self.branch(*condition, last, None, otherwise);
        }
        let chain = self.builder.function.new_label();
        let block = self.nested(Jump::Break(chain), |this| {
            for ((condition, arm), (next, _)) in earlier.iter().zip(&arms[1..]) {
                this.branch(*condition, arm, Some(chain), None);
                this.mark(this.source.tree[*next].span, false);
            }
            this.branch(*condition, last, None, otherwise);
        });
        self.builder.region(Op::Scope(chain), &[], vec![block], &[]);
    }

    /// After `taken`, control `leaves` that region, if one is given.
    fn branch(&mut self, condition: ExprId, taken: &Block, leaves: Option<Label>, otherwise: Option<&Block>) {
        if !self.has_room() {
            return;
        }
        let (condition, label) = (self.values(condition), self.builder.function.new_label());
        let taken = self.nested(Jump::Break(leaves.unwrap_or(label)), |this| this.block(taken));
        let other = self.nested(Jump::Break(label), |this| otherwise.into_iter().for_each(|block| this.block(block)));
        self.builder.region(Op::If(label), &condition, vec![taken, other], &[]);
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case]) {
        let (selector, label) = (self.values(selector), self.builder.function.new_label());
        let (outer, mask) = (self.break_to.replace(label), self.builder.ty(selector[0]).mask());
        let (mut selectors, mut arms, mut default) = (Vec::new(), Vec::new(), ir::Block::default());
        for case in cases {
            let arm = self.nested(Jump::Break(label), |this| this.block(&case.body));
            if case.is_default {
                default = arm;
            } else {
                selectors.push(case.values.iter().map(|&value| value as u64 & mask).collect());
                arms.push(arm);
            }
        }
        arms.push(default);
        self.break_to = outer;
        self.builder.region(Op::Switch { label, cases: selectors.into() }, &selector, arms, &[]);
    }

    /// The body goes in a scope, which `continue` breaks from, and `continuing` follows that scope. It may use values
    /// from within the scope, which `restore_visibility` repairs.
    fn loop_statement(&mut self, statement: &Loop) {
        let (label, iteration) = (self.builder.function.new_label(), self.builder.function.new_label());
        let outer = (self.break_to.replace(label), self.continue_to.replace((iteration, false)));
        let outer_scope = self.scope;
        let block = self.nested(Jump::Continue(label), |this| {
            if let Some(condition) = statement.condition {
                let goes_on = this.values(condition)[0];
                let is_done = this.builder.unary(UnaryOp::Not, goes_on);
                this.break_if(is_done, label);
            }
            let body = this.nested(Jump::Break(iteration), |this| this.statements(&statement.body));
            let continues = body.exit.jump == Jump::Break(iteration) || this.continue_to == Some((iteration, true));
            this.builder.region(Op::Scope(iteration), &[], vec![body], &[]);
            // Otherwise the declarations that `continuing` uses may have been skipped.
            if !continues {
                return this.builder.exit(Jump::Unreachable, &[]);
            }
            // Only the `continuing` of a `loop` sees what the body declares.
            if let Some(condition) = statement.condition {
                this.scope = outer_scope;
                if statement.continuing.statements.is_empty() {
                    this.mark(this.source.tree[condition].span, false);
                }
            }
            this.statements(&statement.continuing);
            if let Some(condition) = statement.break_if.filter(|_| this.has_room()) {
                this.mark(this.source.tree[condition].span, false);
                let is_done = this.values(condition)[0];
                this.break_if(is_done, label);
            }
        });
        (self.break_to, self.continue_to) = outer;
        self.scope = outer_scope;
        self.builder.region(Op::Loop { label, unroll: UnrollHint::None }, &[], vec![block], &[]);
    }

    fn break_if(&mut self, condition: Value, label: Label) {
        self.builder.if_then(condition, |builder| builder.exit(Jump::Break(label), &[]));
    }

    /// A loop that passes `step` a value, `first` at first. `step` gives the next value and whether the loop is done.
    /// Returns the last value that it gave.
    pub fn iterate(&mut self, first: Value, step: impl FnOnce(&mut Self, Value) -> (Value, Value)) -> Value {
        let ty = self.builder.ty(first);
        let (label, carried) = (self.builder.function.new_label(), self.builder.function.new_value(ty));
        self.builder.begin_block();
        let (next, is_done) = step(self, carried);
        self.builder.if_then(is_done, |builder| builder.exit(Jump::Break(label), &[next]));
        let block =
            ir::Block { parameters: smallvec![carried], ..self.builder.end_block(Jump::Continue(label), &[next]) };
        self.builder.region(Op::Loop { label, unroll: UnrollHint::None }, &[first], vec![block], &[ty])[0]
    }

    /// A loop that gives `body` each index below `count`, which is not 0.
    pub fn repeat(&mut self, count: u32, body: impl FnOnce(&mut Self, Value)) {
        let [first, count] = [0, count].map(|value| self.builder.constant(Type::I32, value.into()));
        self.iterate(first, |this, index| {
            body(this, index);
            let next = this.builder.binary_constant(BinaryOp::Add, index, 1);
            (next, this.builder.compare(Comparison::Eq, next, count))
        });
    }
}
