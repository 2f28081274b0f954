//! Operators and casts.

use smallvec::SmallVec;

use super::{Abandoned, Checked, Walker};
use crate::opencl::check::Fact;
use crate::opencl::syntax::{Kind, Node};
use crate::opencl::tree::ExprId;
use crate::opencl::types::TypeId;
use crate::preprocess::Punct;
use crate::source::Span;

/// Whether a node begins with an operand, as `a + b` and `a[i]` do.
fn has_left_operand(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Binary(_) | Assignment(_) | Conditional | Subscript | Member(_) | Postfix(_) | IndirectCall)
}

impl<'t> Walker<'t, '_> {
    pub(super) fn expression(&mut self, node: &Node) -> Checked<ExprId> {
        self.expression_from(node, None)
    }

    /// The expression that is a child of `parent`.
    pub(super) fn expression_at(&mut self, parent: &Node, index: usize) -> Checked<ExprId> {
        let node = self.part(parent, index)?;
        self.expression_from(node, None)
    }

    /// Like [`Walker::expression_at`], for an operand that is never evaluated if `is_dead`.
    pub(super) fn operand_at(&mut self, parent: &Node, index: usize, is_dead: bool) -> Checked<ExprId> {
        self.check.dead_branches += u32::from(is_dead);
        let result = self.expression_at(parent, index);
        self.check.dead_branches -= u32::from(is_dead);
        result
    }

    /// Checks an expression. If `leftmost` is given, it is the value of the leftmost operand, which is then not
    /// checked.
    ///
    /// A chain such as `a + b + c + …` may be of any length, so left operands and both operands of a binary operator
    /// are walked with a stack on the heap.
    pub(super) fn expression_from(&mut self, node: &Node, mut leftmost: Option<ExprId>) -> Checked<ExprId> {
        // The operators that wait for an operand. A binary one that waits for its right operand has its left one.
        let mut waiting = SmallVec::<[(&Node, Option<ExprId>); 4]>::new();
        let mut node = node;
        loop {
            while has_left_operand(node.kind) {
                waiting.push((node, None));
                node = &self.tree.children(node)[0];
            }
            let mut value = match leftmost.take() {
                Some(value) => value,
                None => self.operand(node)?,
            };
            node = loop {
                let Some((outer, left)) = waiting.pop() else { return Ok(value) };
                value = match (outer.kind, left) {
                    (Kind::Binary(_), None) => {
                        waiting.push((outer, Some(value)));
                        break self.part(outer, 1)?;
                    }
                    (Kind::Binary(operator), Some(left)) => {
                        self.apply_pragmas(outer);
                        self.check.binary(operator, left, value, self.operator_span(outer))
                    }
                    _ => self.after_left_operand(outer, value)?,
                };
            };
        }
    }

    /// The first operand of an expression, such as `a` in `a.b[i] + c`.
    pub(super) fn leftmost_operand(&self, mut node: &'t Node) -> &'t Node {
        while has_left_operand(node.kind) {
            node = &self.tree.children(node)[0];
        }
        node
    }

    /// The span of the operator that follows a node's left operand.
    fn operator_span(&self, node: &Node) -> Span {
        self.tree.token_after(&self.tree.children(node)[0]).span
    }

    /// Tells the checker whether the operator of `node` may be contracted.
    fn apply_pragmas(&mut self, node: &Node) {
        self.check.fp_contract = self.tree.pragmas_at(node).fp_contract;
    }

    /// The rest of an assignment, a conditional or a postfix operator, whose left operand is `left`.
    #[inline(never)]
    fn after_left_operand(&mut self, node: &Node, left: ExprId) -> Checked<ExprId> {
        let at = self.operator_span(node);
        Ok(match node.kind {
            Kind::Assignment(operator) => {
                let right = self.expression_at(node, 1)?;
                self.apply_pragmas(node);
                match operator.compound_operator() {
                    Some(operator) => self.check.compound_assign(operator, left, right, at),
                    None => self.check.assign(left, right, at),
                }
            }
            Kind::Conditional => {
                let value = self.check.program.constant(left);
                let if_true = match self.part(node, 1)?.kind {
                    Kind::Omitted => None,
                    _ => Some(self.operand_at(node, 1, value == Some(0))?),
                };
                let if_false = self.operand_at(node, 2, value.is_some_and(|bits| bits != 0))?;
                self.check.conditional(left, if_true, if_false, at)
            }
            Kind::Subscript => {
                let index = self.expression_at(node, 1)?;
                self.finish(node)?;
                self.check.subscript(left, index, self.check.span(left).to(self.tree.last_span(node)))
            }
            Kind::Member(operator) => {
                let name = self.part(node, 1)?;
                let (text, span) = (self.text(name), self.first_span(name));
                self.check.scopes.note(self.name(name), Fact::MemberOf(self.check.type_of(left)));
                if operator == Punct::Arrow {
                    self.check.arrow(left, text, span)
                } else {
                    self.check.member(left, text, span)
                }
            }
            Kind::Postfix(operator) => {
                self.apply_pragmas(node);
                self.check.increment(operator, left, true, at)
            }
            _ => {
                if !self.check.is_error(left) {
                    self.check.error(at, "only a function can be called; is an operator missing?");
                }
                self.part(node, 1).and_then(|arguments| self.arguments(arguments))?;
                self.check.error_expression(self.tree.last_span(node))
            }
        })
    }

    #[inline(never)]
    pub(super) fn prefix(&mut self, operator: Punct, node: &Node) -> Checked<ExprId> {
        let (operand, span) = (self.expression_at(node, 0)?, self.span(node));
        Ok(match operator {
            Punct::Star => self.check.dereference(operand, span),
            Punct::Amp => self.check.address_of(operand, span),
            Punct::PlusPlus | Punct::MinusMinus => {
                self.apply_pragmas(node);
                self.check.increment(operator, operand, false, self.first_span(node))
            }
            _ => self.check.unary(operator, operand, span),
        })
    }

    /// A cast or a vector literal. Postfix operators bind differently in the two: `(float)(v).x` casts `(v).x`, but
    /// `(float2)(a).x` is a component of `(float2)(a)`.
    #[inline(never)]
    pub(super) fn cast(&mut self, node: &Node) -> Checked<ExprId> {
        let ty = self.type_name_at(node, 0)?.ty;
        let operand = self.part(node, 1)?;
        let list = self.leftmost_operand(operand);
        if list.kind == Kind::Arguments && (self.check.types().vector(ty).is_some() || ty == TypeId::ERROR) {
            let parts = self.arguments(list)?;
            let vector = self.check.vector_literal(ty, parts, self.span_between(node, list));
            return self.expression_from(operand, Some(vector));
        }
        let value = self.expression(operand)?;
        Ok(self.check.cast(value, ty, self.span(node)))
    }

    /// The list after a cast to a type that is not a vector, where its commas are operators.
    #[inline(never)]
    pub(super) fn comma_expression(&mut self, list: &Node) -> Checked<ExprId> {
        if self.tree.children(list).is_empty() {
            self.check.error(self.tree.last_span(list), "expected an expression before ')'");
            return Err(Abandoned);
        }
        let mut value = self.expression_at(list, 0)?;
        for pair in self.parts(list).windows(2) {
            let right = self.expression(&pair[1])?;
            value = self.check.binary(Punct::Comma, value, right, self.tree.token_after(&pair[0]).span);
        }
        self.finish(list).map(|()| value)
    }

    pub(super) fn arguments(&mut self, list: &Node) -> Checked<Vec<ExprId>> {
        let mut arguments = Vec::with_capacity(self.parts(list).len());
        for argument in self.parts(list) {
            arguments.push(self.expression(argument)?);
        }
        self.finish(list).map(|()| arguments)
    }

    /// The value of an integer constant expression, or `None` after an error.
    pub(super) fn integer_constant(&mut self, node: &Node, what: &str) -> Checked<Option<i128>> {
        let expression = self.expression(node)?;
        Ok(self.check.integer_constant(expression, what))
    }

    /// The first and last values of a `case` label or an array designator, or `None` after an error.
    #[inline(never)]
    pub(super) fn constant_range(&mut self, node: &Node, what: &str) -> Checked<Option<(i128, i128)>> {
        let first = self.part(node, 0).and_then(|first| self.integer_constant(first, what))?;
        let last = self.parts(node).get(1).map_or(Ok(first), |last| self.integer_constant(last, what))?;
        self.finish(node).map(|()| first.zip(last))
    }
}
