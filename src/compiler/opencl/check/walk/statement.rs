//! Statements. Each function adds typed statements to a list, so that a label is an item of that list and not a level.

use super::{Abandoned, Checked, Walker};
use crate::diagnostic::Diagnostic;
use crate::ir::UnrollHint;
use crate::opencl::check::AttributeKind;
use crate::opencl::syntax::{Kind, Node};
use crate::opencl::tree::{Arm, ExprId, ExprKind, Loop, Statement};
use crate::preprocess::{Pragma, Punct};

type Out = Vec<Statement>;

impl Walker<'_, '_> {
    /// The items of a block or of the translation unit.
    pub(super) fn statements(&mut self, node: &Node, out: &mut Out) {
        for item in self.parts(node) {
            if self.check.is_stopped() {
                return;
            }
            // An error in one statement does not affect the next.
            let _ = self.statement(item, out);
        }
    }

    /// The caller opens the block's scope.
    #[inline(always)]
    pub(super) fn block(&mut self, node: &Node, out: &mut Out) -> Checked {
        self.statements(node, out);
        self.finish(node)
    }

    /// A block or a single statement, in a scope of its own.
    pub(super) fn scoped(&mut self, node: &Node, out: &mut Out) -> Checked {
        self.check.scopes.enter();
        let result = if node.kind == Kind::Block { self.block(node, out) } else { self.statement(node, out) };
        self.check.scopes.leave();
        result
    }

    /// The body that is a child of `parent`. It never runs if `is_dead`.
    fn body_at(&mut self, parent: &Node, index: usize, is_dead: bool) -> Checked<Out> {
        let node = self.part(parent, index)?;
        // A list that starts empty grows to four at once, and most bodies are shorter.
        let mut out = Vec::with_capacity(if node.kind == Kind::Block { self.parts(node).len() } else { 1 });
        self.check.dead_branches += u32::from(is_dead);
        let result = self.scoped(node, &mut out);
        self.check.dead_branches -= u32::from(is_dead);
        result.map(|()| out)
    }

    /// Tells the debugger that a statement begins. One that holds others does so for its head.
    #[inline(never)]
    fn mark(&mut self, node: &Node, out: &mut Out) {
        if self.check.marks.is_some() {
            out.extend(self.check.mark(self.span(node), false));
        }
    }

    fn statement(&mut self, node: &Node, out: &mut Out) -> Checked {
        use Kind::*;
        if matches!(node.kind, Declaration | ExpressionStatement | Break | Continue | Goto | Return | Assembly) {
            self.mark(node, out);
        }
        self.unmarked_statement(node, out)
    }

    #[inline(always)]
    fn unmarked_statement(&mut self, node: &Node, out: &mut Out) -> Checked {
        match node.kind {
            Kind::Declaration | Kind::FunctionDefinition => self.declaration(node, Vec::new(), out),
            Kind::StaticAssertion => self.static_assertion(node),
            Kind::Labeled => self.labeled(node, out),
            Kind::Attributed => self.attributed(node, out),
            Kind::Block => {
                let mut block = Vec::new();
                self.scoped(node, &mut block).map(|()| out.push(Statement::Block(block)))
            }
            Kind::If => self.if_statement(node, out),
            Kind::Switch => self.switch(node, out),
            Kind::For | Kind::While | Kind::DoWhile => self.loop_statement(node, self.unroll_pragma(node), out),
            Kind::Assembly => self.assembly(node, out),
            Kind::Part(index) => self.separate_part(index, out),
            _ => self.simple_statement(node, out),
        }
    }

    #[inline(never)]
    fn separate_part(&mut self, index: u16, out: &mut Out) -> Checked {
        let tree = &self.tree.take_part(index);
        Walker { tree, check: self.check }.block(tree.root(), out)
    }

    /// A statement that contains no other.
    #[inline(never)]
    fn simple_statement(&mut self, node: &Node, out: &mut Out) -> Checked {
        let statement = match node.kind {
            Kind::ExpressionStatement => {
                let expression = self.expression_at(node, 0)?;
                Statement::Expression(self.check.rvalue(expression))
            }
            Kind::Break => self.check.break_statement(self.first_span(node)),
            Kind::Continue => self.check.continue_statement(self.first_span(node)),
            Kind::Goto => {
                let label = self.part(node, 0).map(|label| self.name(label))?;
                self.check.flow().goto(label)
            }
            Kind::Return => {
                let value = self.optional_value_at(node, 0)?;
                self.check.return_statement(value, self.span_between(node, &self.parts(node)[0]))
            }
            // A null statement, or broken input.
            _ => return self.finish(node),
        };
        out.push(statement);
        self.finish(node)
    }

    #[inline(never)]
    fn labeled(&mut self, node: &Node, out: &mut Out) -> Checked {
        for part in self.parts(node) {
            match part.kind {
                Kind::Label | Kind::Default | Kind::Case => self.label(part, out)?,
                _ => self.statement(part, out)?,
            }
        }
        self.finish(node)
    }

    #[inline(never)]
    fn label(&mut self, node: &Node, out: &mut Out) -> Checked {
        let label = match node.kind {
            Kind::Label => self.check.define_label(self.name(node)),
            Kind::Default => self.check.case(None, self.span(node)),
            _ => {
                let Some(values) = self.constant_range(node, "a case's value")? else { return Ok(()) };
                self.check.case(Some(values), self.span(node))
            }
        };
        out.push(label);
        Ok(())
    }

    #[inline(never)]
    fn attributed(&mut self, node: &Node, out: &mut Out) -> Checked {
        let mut attributes = Vec::new();
        for part in self.parts(node) {
            match part.kind {
                Kind::AttributeSpecifier => self.attributes(part, &mut attributes)?,
                Kind::Declaration | Kind::FunctionDefinition => {
                    self.mark(node, out);
                    return self.declaration(part, attributes, out);
                }
                Kind::For | Kind::While | Kind::DoWhile => {
                    let hint = attributes.iter().rev().find_map(|attribute| match attribute.kind {
                        AttributeKind::Unroll(hint) => Some(hint),
                        _ => None,
                    });
                    return self.loop_statement(part, hint.unwrap_or(self.unroll_pragma(node)), out);
                }
                _ => return self.statement(part, out),
            }
        }
        self.finish(node)
    }

    /// What the pragmas before a statement ask of a loop.
    fn unroll_pragma(&self, statement: &Node) -> UnrollHint {
        let hint = self.tree.pragmas_before(statement).find_map(|pragma| match pragma {
            Pragma::Unroll => Some(UnrollHint::Full),
            Pragma::UnrollBy(count) => Some(UnrollHint::By(count)),
            _ => None,
        });
        hint.unwrap_or(UnrollHint::None)
    }

    /// The value of the expression that is a child of `parent`, unless it is omitted.
    fn optional_value_at(&mut self, parent: &Node, index: usize) -> Checked<Option<ExprId>> {
        if self.part(parent, index)?.kind == Kind::Omitted {
            return Ok(None);
        }
        self.expression_at(parent, index).map(|id| Some(self.check.rvalue(id)))
    }

    fn condition(&mut self, node: &Node) -> Checked<ExprId> {
        let expression = self.expression(node)?;
        let is_parenthesized = self.tree.first_token(node).is(Punct::LParen);
        if matches!(self.check.program[expression].kind, ExprKind::Assign(..)) && !is_parenthesized {
            let warning = Diagnostic::warning(self.span(node), "using the result of an assignment as a condition");
            self.check.report(warning.with_hint("write '==' to compare, or add parentheses if this is meant"));
        }
        Ok(self.check.condition(expression))
    }

    /// The condition in a header. A broken header gives an error expression, so that the body is still checked.
    #[inline(never)]
    fn header_condition(&mut self, header: &Node) -> ExprId {
        let condition = self.part(header, 0).and_then(|node| self.condition(node));
        let condition = condition.and_then(|condition| self.finish(header).map(|()| condition));
        condition.unwrap_or_else(|_| self.check.error_expression(self.tree.last_span(header)))
    }

    #[inline(never)]
    fn if_statement(&mut self, node: &Node, out: &mut Out) -> Checked {
        let (mut arms, mut otherwise) = (Vec::with_capacity(1), None);
        // Whether an earlier condition is always true, so that the later branches never run.
        let mut is_decided = false;
        for (index, branch) in self.parts(node).iter().enumerate() {
            if branch.kind != Kind::IfBranch {
                otherwise = Some(Box::new(Statement::Block(self.body_at(node, index, is_decided)?)));
                break;
            }
            let header = &self.parts(branch)[0];
            let span = self.span_between(branch, header);
            let (mark, mut condition) = (self.check.mark(span, false), self.header_condition(header));
            let value = self.check.program.constant(condition);
            if index == 0 {
                out.extend(mark);
            } else if value.is_none() {
                condition = self.check.after_mark(mark, Some(condition)).unwrap_or(condition);
            }
            if self.tree.children(node).len() == index + 1 {
                self.warn_of_empty_body(branch);
            }
            let body = Statement::Block(self.body_at(branch, 1, is_decided || value == Some(0))?);
            arms.push(Arm { condition, span, body });
            is_decided |= value == Some(1);
        }
        self.finish(node).map(|()| out.push(Statement::If(arms, otherwise)))
    }

    /// Warns of `if (x);`, but not where a macro that expands to nothing stands before the `;`.
    #[inline(never)]
    fn warn_of_empty_body(&mut self, branch: &Node) {
        let [header, body @ Node { kind: Kind::NullStatement, .. }] = self.parts(branch) else { return };
        let span = self.first_span(body);
        if self.tree.last_span(header).end == span.start && span.expansion == 0 {
            self.check.report(Diagnostic::warning(span, "if statement has empty body").with_hint("remove the ';'"));
        }
    }

    #[inline(never)]
    fn loop_statement(&mut self, node: &Node, unroll: UnrollHint, out: &mut Out) -> Checked {
        self.check.scopes.enter();
        let result = self.loop_in_scope(node, unroll, out);
        self.check.scopes.leave();
        result
    }

    fn loop_in_scope(&mut self, node: &Node, unroll: UnrollHint, out: &mut Out) -> Checked {
        let (first, tests_first) = (self.part(node, 0)?, node.kind != Kind::DoWhile);
        let span = if tests_first { self.span_between(node, first) } else { self.first_span(node) };
        if tests_first {
            out.extend(self.check.mark(span, false));
        }
        let start = out.len();
        let (mut condition, step) = match node.kind {
            Kind::For => self.for_clauses(first, out).unwrap_or_default(),
            Kind::While => (Some(self.header_condition(first)), None),
            _ => (None, None),
        };
        self.check.flow().begin_loop();
        let body = self.body_at(node, usize::from(tests_first), false);
        let (exits, body) = (self.check.flow().end_loop(), Statement::Block(body?));
        if !tests_first {
            condition = Some(self.part(node, 1).map(|header| self.header_condition(header))?);
            self.finish(node)?;
        }
        // The debugger stops once between two rounds, for the step and the test together.
        let mark = self.check.mark(step.or(condition).map_or(span, |next| self.check.span(next)), false);
        let step = self.check.after_mark(mark, step);
        out.push(Statement::Loop(Box::new(Loop { condition, tests_first, body, step, unroll, exits, span })));
        // The variables of a `for` end with it.
        if matches!(out[start], Statement::Declare(..)) {
            let statements = out.split_off(start);
            out.push(Statement::Block(statements));
        }
        Ok(())
    }

    /// Adds the first clause to `out`, and gives the condition and the step.
    #[inline(never)]
    fn for_clauses(&mut self, header: &Node, out: &mut Out) -> Checked<(Option<ExprId>, Option<ExprId>)> {
        let first = self.part(header, 0)?;
        if matches!(first.kind, Kind::Declaration | Kind::FunctionDefinition | Kind::StaticAssertion) {
            self.unmarked_statement(first, out)?;
        } else {
            out.extend(self.optional_value_at(header, 0)?.map(Statement::Expression));
        }
        let second = self.part(header, 1)?;
        let condition = if second.kind == Kind::Omitted { None } else { Some(self.condition(second)?) };
        let step = self.optional_value_at(header, 2)?;
        self.finish(header).map(|()| (condition, step))
    }

    #[inline(never)]
    fn switch(&mut self, node: &Node, out: &mut Out) -> Checked {
        out.extend(self.check.mark(self.span_between(node, &self.parts(node)[0]), false));
        let selector = self.begin_switch(node);
        let body = self.body_at(node, 1, false);
        self.end_switch(node, selector, body, out)
    }

    #[inline(never)]
    fn begin_switch(&mut self, node: &Node) -> ExprId {
        let header = &self.parts(node)[0];
        let selector = self.expression_at(header, 0).and_then(|selector| self.finish(header).map(|()| selector));
        let selector = selector.unwrap_or_else(|_| self.check.error_expression(self.first_span(node)));
        self.check.begin_switch(selector)
    }

    #[inline(never)]
    fn end_switch(&mut self, node: &Node, selector: ExprId, body: Checked<Out>, out: &mut Out) -> Checked {
        let result = if body.is_ok() { Ok(()) } else { Err(Abandoned) };
        let span = self.span_between(node, &self.parts(node)[0]);
        out.extend(self.check.end_switch(selector, body.unwrap_or_default(), span));
        result
    }

    #[inline(never)]
    fn assembly(&mut self, node: &Node, out: &mut Out) -> Checked {
        let arguments = self.part(node, 0)?;
        self.part(arguments, 0).map(|text| self.string_bytes(text))?;
        let outputs = self.assembly_operands(arguments, 1)?;
        let inputs = self.assembly_operands(arguments, 2)?;
        self.assembly_operands(arguments, 3)?;
        self.finish(arguments)?;
        let effects = self.check.assembly(outputs, inputs, self.span_between(node, arguments));
        // They are one statement, since all their operands were checked before any of them.
        out.push(Statement::Block(effects.into_iter().map(Statement::Expression).collect()));
        self.finish(node)
    }

    fn assembly_operands(&mut self, arguments: &Node, index: usize) -> Checked<Vec<ExprId>> {
        let (node, mut operands) = (self.part(arguments, index)?, Vec::new());
        for part in self.parts(node) {
            match part.kind {
                Kind::String => drop(self.string_bytes(part)),
                _ => operands.push(self.expression(part)?),
            }
        }
        self.finish(node).map(|()| operands)
    }
}
