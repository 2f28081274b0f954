//! Statements and control flow.

use naga::{Barrier, Expression, Handle, Statement, SwitchCase, SwitchValue};
use smallvec::smallvec;

use super::function::Lowerer;
use crate::ir::{
    BinaryOp, Block, Comparison, Consistency, FenceFlags, Jump, Label, MemoryOrder, MemoryScope, Op, Scope, Type,
    UnrollHint, Value, Values,
};

const WORKGROUP_BARRIER: Op = Op::Barrier { scope: Scope::WorkGroup, local: true, global: false };

impl<'a> Lowerer<'a, '_> {
    pub fn block(&mut self, block: &'a naga::Block) {
        for (statement, &span) in block.span_iter() {
            if !self.builder.is_reachable() {
                return;
            }
            self.set_span(self.source.locate(span));
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        match *statement {
            Statement::Emit(ref range) => range.clone().for_each(|expression| self.emit(expression)),
            Statement::Block(ref block) => self.block(block),
            Statement::If { condition, ref accept, ref reject } => {
                let (condition, label) = (self.values(condition), self.builder.function.new_label());
                let arms = [accept, reject].map(|arm| self.nested(Jump::Break(label), |this| this.block(arm)));
                self.builder.region(Op::If(label), &condition, arms.into(), &[]);
            }
            Statement::Switch { selector, ref cases } => self.switch(selector, cases),
            Statement::Loop { ref body, ref continuing, break_if } => self.loop_statement(body, continuing, break_if),
            Statement::Break => self.builder.exit(self.break_to.map_or(Jump::Unreachable, Jump::Break), &[]),
            Statement::Continue => self.builder.exit(self.continue_to.map_or(Jump::Unreachable, Jump::Break), &[]),
            Statement::Return { value } => self.return_value(value),
            Statement::Store { pointer, value } => {
                let (address, values) = (self.values(pointer)[0], self.values(value));
                self.store(address, &self.pointee(pointer), &values);
            }
            Statement::Call { function, ref arguments, result } => {
                let values = self.call(function, arguments);
                self.set_result(result, values);
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let mut values = self.atomic(pointer, fun, value);
                if let (&[old, exchanged], Some(ty)) = (&values[..], result.and_then(|it| self.info[it].ty.handle())) {
                    values = self.compose(ty, &[smallvec![old], smallvec![exchanged]]);
                }
                self.set_result(result, values);
            }
            Statement::ControlBarrier(flags) => _ = self.builder.emit(barrier(flags), &[], &[]),
            Statement::MemoryBarrier(_) => {
                let consistency = Consistency::new(MemoryOrder::AcquireRelease, MemoryScope::WorkGroup);
                self.builder.emit(Op::Fence(FenceFlags::BOTH, consistency), &[], &[]);
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let address = self.values(pointer)[0];
                self.builder.emit(WORKGROUP_BARRIER, &[], &[]);
                let values = self.load(address, &self.pointee(pointer));
                self.builder.emit(WORKGROUP_BARRIER, &[], &[]);
                self.set_result(Some(result), values);
            }
            Statement::SubgroupBallot { result, predicate } => {
                let values = self.ballot(predicate);
                self.set_result(Some(result), values);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let values = self.gather(mode, argument);
                self.set_result(Some(result), values);
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let values = self.collective(op, collective_op, argument);
                self.set_result(Some(result), values);
            }
            Statement::ImageStore { image, coordinate, array_index, value } => {
                self.texture_store(image, coordinate, array_index, value);
            }
            // What is left belongs to other stages, or needs a capability that validation withholds.
            _ => _ = self.builder.emit(Op::Opaque("this statement".into()), &[], &[]),
        }
    }

    fn set_result(&mut self, result: Option<Handle<Expression>>, values: Values) {
        if let Some(result) = result {
            self.evaluated[result.index()] = Some(values);
        }
    }

    /// Builds a block with `fill`. The block ends with `jump`, unless `fill` gives it another exit.
    pub fn nested(&mut self, jump: Jump, fill: impl FnOnce(&mut Self)) -> Block {
        let span = self.builder.span;
        self.builder.begin_block();
        fill(self);
        self.builder.span = span;
        self.builder.end_block(jump, &[])
    }

    /// In naga a case with several selectors is a run of empty cases that fall through to the last.
    fn switch(&mut self, selector: Handle<Expression>, cases: &'a [SwitchCase]) {
        let (selector, label) = (self.values(selector), self.builder.function.new_label());
        let outer = self.break_to.replace(label);
        let (mut selectors, mut arms, mut default) = (Vec::new(), Vec::new(), Block::default());
        for run in cases.split_inclusive(|case| !case.fall_through) {
            let arm = self.nested(Jump::Break(label), |this| this.block(&run[run.len() - 1].body));
            let value = |case: &SwitchCase| match case.value {
                SwitchValue::I32(value) => Some(u64::from(value as u32)),
                SwitchValue::U32(value) => Some(value.into()),
                SwitchValue::Default => None,
            };
            match run.iter().map(value).collect() {
                Some(values) => {
                    selectors.push(values);
                    arms.push(arm);
                }
                None => default = arm,
            }
        }
        arms.push(default);
        self.break_to = outer;
        self.builder.region(Op::Switch { label, cases: selectors.into() }, &selector, arms, &[]);
    }

    /// The body goes in a scope, which `continue` breaks from, and `continuing` follows that scope. It may use values
    /// from within the scope, which `restore_visibility` repairs.
    fn loop_statement(
        &mut self,
        body: &'a naga::Block,
        continuing: &'a naga::Block,
        until: Option<Handle<Expression>>,
    ) {
        let (label, iteration) = (self.builder.function.new_label(), self.builder.function.new_label());
        let outer = (self.break_to.replace(label), self.continue_to.replace(iteration));
        let block = self.nested(Jump::Continue(label), |this| {
            let body = this.nested(Jump::Break(iteration), |this| this.block(body));
            this.builder.region(Op::Scope(iteration), &[], vec![body], &[]);
            this.block(continuing);
            if let Some(condition) = until {
                let condition = this.values(condition)[0];
                this.break_if(condition, label);
            }
        });
        (self.break_to, self.continue_to) = outer;
        self.builder.region(Op::Loop { label, unroll: UnrollHint::None }, &[], vec![block], &[]);
    }

    fn break_if(&mut self, condition: Value, label: Label) {
        self.builder.if_then(condition, |builder| builder.exit(Jump::Break(label), &[]));
    }

    /// A loop that gives `body` each index below `count`, which is not 0.
    pub fn repeat(&mut self, count: u32, body: impl FnOnce(&mut Self, Value)) {
        let (label, index) = (self.builder.function.new_label(), self.builder.function.new_value(Type::I32));
        let [first, count] = [0, count].map(|value| self.builder.constant(Type::I32, value.into()));
        self.builder.begin_block();
        body(self, index);
        let next = self.builder.binary_constant(BinaryOp::Add, index, 1);
        let is_done = self.builder.compare(Comparison::Eq, next, count);
        self.break_if(is_done, label);
        let block = Block { parameters: smallvec![index], ..self.builder.end_block(Jump::Continue(label), &[next]) };
        self.builder.region(Op::Loop { label, unroll: UnrollHint::None }, &[first], vec![block], &[]);
    }
}

fn barrier(flags: Barrier) -> Op {
    if flags == Barrier::SUB_GROUP {
        return Op::Barrier { scope: Scope::SubGroup, local: true, global: true };
    }
    let (local, global) = (flags.contains(Barrier::WORK_GROUP), flags.intersects(Barrier::STORAGE | Barrier::TEXTURE));
    Op::Barrier { scope: Scope::WorkGroup, local, global }
}
