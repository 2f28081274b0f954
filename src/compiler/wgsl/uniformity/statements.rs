//! Builds the graph's control flow. Each function here takes the node for control flow before a statement, and gives
//! the node for control flow after it.

use super::Walk;
use super::graph::{Node, Role};
use super::values::Join;
use crate::wgsl::limits::MAX_UNIFORMITY_EDGES;
use crate::wgsl::tree::{Behavior, Block, Case, ExprId, LocalKind, Loop, Statement, StatementKind};

impl Walk<'_> {
    pub(super) fn block(&mut self, mut flow: Node, block: &Block) -> Node {
        for statement in &block.statements {
            flow = self.statement(flow, statement);
            if !statement.behavior.has(Behavior::NEXT) || self.graph.edge_count() > MAX_UNIFORMITY_EDGES {
                break;
            }
        }
        flow
    }

    fn statement(&mut self, flow: Node, statement: &Statement) -> Node {
        let ends = match &statement.kind {
            StatementKind::Block(block) => return self.block(flow, block),
            StatementKind::If { arms, otherwise } => self.if_statement(flow, arms, otherwise.as_ref()),
            StatementKind::Switch { selector, cases } => self.switch(flow, *selector, cases),
            StatementKind::Loop(whole) => vec![self.loop_statement(flow, whole)],
            _ => {
                self.simple_statement(flow, statement);
                return flow;
            }
        };
        // Invocations meet again after a statement that none can leave early.
        if statement.behavior == Behavior::NEXT { flow } else { self.graph.node(Role::After, &ends) }
    }

    #[inline(never)]
    fn simple_statement(&mut self, flow: Node, statement: &Statement) {
        match statement.kind {
            StatementKind::Declare(id) => {
                let local = &self.function[id];
                match local.initializer {
                    Some(pointer) if self.module.types.view(local.ty).is_some() => {
                        self.pointers[id.0 as usize] = Some(self.place(flow, pointer));
                    }
                    _ if local.kind == LocalKind::Const => {}
                    initializer => {
                        let value = initializer.map_or(flow, |value| self.value(flow, value));
                        let node = self.graph.node(Role::Assigned(id, local.span), &[value]);
                        if local.kind == LocalKind::Let {
                            self.values.set_once(id.0, node)
                        } else {
                            self.values.set(id.0, node)
                        }
                    }
                }
            }
            StatementKind::Assign { target, op, value } => {
                let mut place = self.place(flow, target);
                let old = op.map(|_| self.load(flow, place, target));
                let new = self.value(flow, value);
                let both = old.map(|old| self.graph.node(Role::Plain, &[old, new]));
                place.address = self.graph.node(Role::Plain, &[place.address, flow]);
                self.store(place, both.unwrap_or(new), statement.span);
            }
            StatementKind::Evaluate(value) => _ = self.value(flow, value),
            StatementKind::Break => {
                self.values.arrive(self.breaks.last_mut().expect("a loop or switch"), &mut self.graph)
            }
            StatementKind::Continue => self.values.arrive(self.continues.last_mut().expect("a loop"), &mut self.graph),
            StatementKind::Return(value) => {
                let value = value.map_or(flow, |value| self.value(flow, value));
                self.leave_function(value);
            }
            _ => {}
        }
    }

    /// `result` is the node of the value that is returned.
    pub(super) fn leave_function(&mut self, result: Node) {
        self.graph.edge(self.outputs[0].1, result);
        for &(parameter, output) in &self.outputs[1..] {
            let contents = self.values.get(parameter, &mut self.graph);
            self.graph.edge(output, contents);
        }
    }

    pub(super) fn condition(&mut self, flow: Node, condition: ExprId) -> Node {
        let value = self.value(flow, condition);
        self.graph.node(Role::Condition(condition), &[value])
    }

    /// Walks one of the blocks that lead to `join`, and comes back to where it started.
    fn branch(&mut self, flow: Node, block: &Block, join: Option<&mut Join>) -> Node {
        let start = self.values.split();
        let end = self.block(flow, block);
        if block.behavior.has(Behavior::NEXT) {
            self.values.arrive(join.or(self.breaks.last_mut()).expect("a switch"), &mut self.graph);
        }
        self.values.resume(start, &mut self.graph);
        end
    }

    /// Gives the control flow at the ends of the branches.
    #[inline(never)]
    fn if_statement(&mut self, mut flow: Node, arms: &[(ExprId, Block)], otherwise: Option<&Block>) -> Vec<Node> {
        let (mut join, mut ends, empty) = (self.values.split(), Vec::new(), Block::default());
        let otherwise = otherwise.unwrap_or(&empty);
        // An `else if` is a statement of its own, which only counts if it or a later branch can leave early.
        let leaves = |block: &Block| block.behavior != Behavior::NEXT;
        let counted = if leaves(otherwise) { Some(arms.len()) } else { arms.iter().rposition(|(_, it)| leaves(it)) };
        for (index, (condition, block)) in arms.iter().enumerate() {
            flow = self.condition(flow, *condition);
            let end = self.branch(flow, block, Some(&mut join));
            ends.extend((Some(index) <= counted).then_some(end));
        }
        let end = self.branch(flow, otherwise, Some(&mut join));
        ends.extend((counted == Some(arms.len())).then_some(end));
        self.values.resume(join, &mut self.graph);
        ends
    }

    #[inline(never)]
    fn switch(&mut self, flow: Node, selector: ExprId, cases: &[Case]) -> Vec<Node> {
        let flow = self.condition(flow, selector);
        self.breaks.push(self.values.split());
        let ends = cases.iter().map(|case| self.branch(flow, &case.body, None)).collect();
        self.values.resume(self.breaks.pop().expect("pushed above"), &mut self.graph);
        ends
    }

    /// Gives the control flow at the end of a pass.
    #[inline(never)]
    fn loop_statement(&mut self, before: Node, whole: &Loop) -> Node {
        self.values.enter_loop(&self.graph);
        self.breaks.push(self.values.split());
        let start = self.graph.node(Role::Plain, &[before]);
        let mut flow = whole.condition.map_or(start, |condition| self.break_if(start, condition));
        self.continues.push(self.values.split());
        flow = self.block(flow, &whole.body);
        let mut continuing = self.continues.pop().expect("pushed above");
        if whole.body.behavior.has(Behavior::NEXT) {
            self.values.arrive(&mut continuing, &mut self.graph);
        }
        self.values.resume(continuing, &mut self.graph);
        let repeats = whole.body.behavior.has(Behavior::NEXT.or(Behavior::CONTINUE));
        if repeats {
            flow = self.block(flow, &whole.continuing);
            flow = whole.break_if.map_or(flow, |condition| self.break_if(flow, condition));
            self.graph.edge(start, flow);
        }
        self.values.leave_loop(self.breaks.pop().expect("pushed above"), repeats, &mut self.graph);
        flow
    }

    fn break_if(&mut self, flow: Node, condition: ExprId) -> Node {
        let flow = self.condition(flow, condition);
        self.values.arrive(self.breaks.last_mut().expect("a loop"), &mut self.graph);
        flow
    }
}
