//! clang's `-Wreturn-type`: whether control can reach the end of a function that has a result.
//!
//! The body becomes a graph, since a `goto` may lead anywhere. A constant condition has only the edge that it takes.

use rustc_hash::FxHashMap;

use super::{Checker, Flow};
use crate::opencl::tree::{Callee, ExprId, ExprKind, LabelId, Loop, Operator, Statement, Switch};
use crate::source::Span;

/// A point in the function.
type Node = usize;

const START: Node = 0;
const RETURNED: Node = 1;
/// No edge leads here.
const NOWHERE: Node = 2;

struct Graph<'c, 'a> {
    checker: &'c Checker<'a>,
    flow: &'c Flow,
    successors: Vec<Vec<Node>>,
    labels: FxHashMap<LabelId, Node>,
    break_to: Node,
    continue_to: Node,
}

impl Checker<'_> {
    pub(super) fn check_returns(&mut self, flow: &Flow, body: &[Statement], closing_brace: Span) {
        let successors = vec![Vec::new(); NOWHERE + 1];
        let labels = FxHashMap::default();
        let mut graph = Graph { checker: self, flow, successors, labels, break_to: RETURNED, continue_to: RETURNED };
        let end = graph.block(body, START);
        let is_reached = graph.reached();
        if is_reached[end] {
            let paths = if is_reached[RETURNED] { " in all control paths" } else { "" };
            self.warn(closing_brace, format!("non-void function does not return a value{paths}"));
        }
    }
}

/// Each method that takes `from` adds the edges of a construct that starts there, and gives the node at its end.
impl Graph<'_, '_> {
    fn reached(&self) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.successors.len()], vec![START]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                pending.extend(&self.successors[node]);
            }
        }
        is_reached
    }

    fn join(&mut self, predecessors: &[Node]) -> Node {
        let node = self.successors.len();
        self.successors.push(Vec::new());
        predecessors.iter().for_each(|&from| self.successors[from].push(node));
        node
    }

    fn jump(&mut self, from: Node, to: Node) -> Node {
        self.successors[from].push(to);
        NOWHERE
    }

    fn label(&mut self, label: LabelId) -> Node {
        let node = self.labels.get(&label).copied().unwrap_or_else(|| self.join(&[]));
        *self.labels.entry(label).or_insert(node)
    }

    fn block(&mut self, statements: &[Statement], from: Node) -> Node {
        statements.iter().fold(from, |at, statement| self.statement(statement, at))
    }

    fn statement(&mut self, statement: &Statement, from: Node) -> Node {
        match statement {
            Statement::Expression(value) => self.expression(*value, from),
            Statement::Declare(_, initializer) => {
                initializer.iter().flat_map(|it| &it.values).fold(from, |at, &(_, value)| self.expression(value, at))
            }
            Statement::Block(statements) => self.block(statements, from),
            Statement::If(arms, otherwise) => {
                let (mut ends, mut rest) = (Vec::new(), from);
                for arm in arms {
                    let (taken, skipped) = self.branch(arm.condition, rest);
                    ends.push(self.statement(&arm.body, taken));
                    rest = skipped;
                }
                ends.push(otherwise.as_ref().map_or(rest, |body| self.statement(body, rest)));
                self.join(&ends)
            }
            Statement::Loop(repeated) => self.repeat(repeated, from),
            Statement::Switch(switch) => self.switch(switch, from),
            Statement::Label(label) | Statement::Case(label) => {
                let node = self.label(*label);
                self.jump(from, node);
                node
            }
            Statement::Goto(label) => {
                let node = self.label(*label);
                self.jump(from, node)
            }
            Statement::Break => self.jump(from, self.break_to),
            Statement::Continue => self.jump(from, self.continue_to),
            Statement::Return(..) => self.jump(from, RETURNED),
            Statement::Throw => NOWHERE,
            Statement::Try(parts) => {
                let ends = parts.each_ref().map(|part| self.statement(part, from));
                self.join(&ends)
            }
            Statement::OnThrow(_) | Statement::Mark(_) => from,
        }
    }

    fn repeat(&mut self, repeated: &Loop, from: Node) -> Node {
        let [body, test, end] = [(); 3].map(|()| self.join(&[]));
        self.jump(from, if repeated.tests_first { test } else { body });
        let (again, done) = repeated.condition.map_or((test, NOWHERE), |condition| self.branch(condition, test));
        self.jump(again, body);
        self.jump(done, end);
        let outer = (std::mem::replace(&mut self.break_to, end), std::mem::replace(&mut self.continue_to, test));
        let last = self.statement(&repeated.body, body);
        self.jump(last, test);
        (self.break_to, self.continue_to) = outer;
        end
    }

    fn switch(&mut self, switch: &Switch, from: Node) -> Node {
        let (from, end) = (self.expression(switch.selector, from), self.join(&[]));
        let known = self.checker.program.constant(switch.selector);
        // The bits of a range that starts below zero wrap around.
        let holds = |first: u64, last: u64, bits: u64| bits.wrapping_sub(first) <= last.wrapping_sub(first);
        let possible = switch.cases.iter().filter(|case| known.is_none_or(|bits| holds(case.first, case.last, bits)));
        let mut targets: Vec<Node> = possible.map(|case| self.label(case.label)).collect();
        match switch.default {
            _ if known.is_some() && !targets.is_empty() => {}
            Some(label) => targets.push(self.label(label)),
            None if self.flow.exhaustive_switches.contains(&switch.selector) => {}
            None => targets.push(end),
        }
        self.successors[from].extend(targets);
        let outer = std::mem::replace(&mut self.break_to, end);
        let last = self.block(&switch.body, NOWHERE);
        self.jump(last, end);
        self.break_to = outer;
        end
    }

    /// Where control goes if the condition holds, and if it does not.
    fn branch(&mut self, condition: ExprId, from: Node) -> (Node, Node) {
        let from = self.expression(condition, from);
        match self.known_condition(condition) {
            Some(true) => (from, NOWHERE),
            Some(false) => (NOWHERE, from),
            None => (from, from),
        }
    }

    fn known_condition(&self, condition: ExprId) -> Option<bool> {
        Some(self.checker.evaluate(condition)?[0] != 0)
    }

    /// Follows what macros make of statements: `({ … })`, `?:`, commas and casts to `void`.
    fn expression(&mut self, mut id: ExprId, from: Node) -> Node {
        let program = &self.checker.program;
        let mut later = Vec::new();
        while let ExprKind::Binary(Operator::Comma, first, second) = program[id].kind {
            later.push(second);
            id = first;
        }
        let end = match program[id].kind {
            _ if self.flow.noreturn_calls.contains(&id) => NOWHERE,
            ExprKind::Call(ref callee, _)
                if let Callee::Function(callee) = **callee
                    && program[callee].never_returns =>
            {
                NOWHERE
            }
            ExprKind::Retype(value) | ExprKind::Convert(_, value) | ExprKind::Assign(_, value) => {
                self.expression(value, from)
            }
            ExprKind::Statements(ref statements, value) => {
                let end = self.block(statements, from);
                value.map_or(end, |value| self.expression(value, end))
            }
            ExprKind::Conditional([condition, first, second]) => {
                let (taken, skipped) = self.branch(condition, from);
                let ends = [self.expression(first, taken), self.expression(second, skipped)];
                self.join(&ends)
            }
            _ => from,
        };
        later.into_iter().rfold(end, |at, next| self.expression(next, at))
    }
}
