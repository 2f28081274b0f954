//! Expressions and types. Operators are read with C's precedence, and then held to WGSL's rule that most pairs of them
//! need parentheses.

use super::number::{is_too_much_for_naga, number};
use super::{Meaning, Parser};
use crate::diagnostic::{Diagnostic, Edit, Fix};
use crate::source::Span;
use crate::wgsl::lexer::TokenKind;
use crate::wgsl::limits::MAX_EXPRESSION_DEPTH;
use crate::wgsl::syntax::{Expr, ExprKind, Path};
use crate::wgsl::tree::{BinaryOp, UnaryOp};
use crate::wgsl::types::Scalar;
use crate::wgsl::value::Value;

fn precedence(op: BinaryOp) -> u8 {
    use BinaryOp::*;
    match op {
        LogicalOr => 1,
        LogicalAnd => 2,
        Or => 3,
        Xor => 4,
        And => 5,
        Equal | NotEqual => 6,
        Less | LessEqual | Greater | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Add | Subtract => 9,
        Multiply | Divide | Remainder => 10,
    }
}

/// Whether an operand of `outer` may be an `inner` with no parentheses.
fn may_hold(outer: BinaryOp, inner: BinaryOp) -> bool {
    match outer {
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => inner == outer,
        _ if outer.short_circuits() => inner == outer || precedence(inner) >= precedence(BinaryOp::Equal),
        _ if outer.is_comparison() => precedence(inner) >= precedence(BinaryOp::ShiftLeft),
        _ => !outer.is_shift(),
    }
}

fn tallest(list: &[Expr]) -> u32 {
    list.iter().map(|item| item.height).max().unwrap_or(0)
}

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Option<Expr<'a>> {
        self.descend()?;
        let (whole, _) = self.binary(0)?;
        self.nesting -= 1;
        Some(whole)
    }

    /// Reads operators that bind tighter than `above`. Also gives the outermost one, unless it is in parentheses.
    fn binary(&mut self, above: u8) -> Option<(Expr<'a>, Option<BinaryOp>)> {
        let (mut left, mut left_op) = (self.unary()?, None);
        while let Some(op) = self.binary_operator().filter(|&op| precedence(op) > above) {
            self.take_operator(op.name());
            let (right, right_op) = self.binary(precedence(op))?;
            self.check_mix(op, left_op, left.span);
            self.check_mix(op, right_op, right.span);
            let start = left.span;
            (left, left_op) = (self.node(start, ExprKind::Binary(op, left.into(), right.into()))?, Some(op));
        }
        Some((left, left_op))
    }

    fn binary_operator(&self) -> Option<BinaryOp> {
        match self.text() {
            _ if self.kind() != TokenKind::Symbol => None,
            // `a--b` subtracts `-b`, but `a--;` is a statement.
            "--" if !matches!(self.text_at(self.at + 1), ";" | ")" | "]" | ",") => Some(BinaryOp::Subtract),
            text => BinaryOp::named(text),
        }
    }

    /// Takes `operator` from the front of the next token, which may be longer: `--` can be two signs.
    fn take_operator(&mut self, operator: &str) {
        if !self.eat(operator) {
            self.tokens[self.at].start += 1;
        }
    }

    #[inline(never)]
    fn check_mix(&mut self, outer: BinaryOp, inner: Option<BinaryOp>, operand: Span) {
        let Some(inner) = inner.filter(|&inner| !may_hold(outer, inner)) else { return };
        let insert = |at, text: &str| Edit { span: Span { start: at, end: at, ..operand }, text: text.into() };
        let edits = vec![insert(operand.start, "("), insert(operand.end, ")")];
        let fix = Some(Box::new(Fix { title: "Add parentheses".into(), edits }));
        let message = format!("mixing '{}' and '{}' needs parentheses in WGSL", inner.name(), outer.name());
        self.report.each_wgpu_only("mixed operators", Diagnostic { fix, ..Diagnostic::error(operand, message) });
    }

    pub(super) fn unary(&mut self) -> Option<Expr<'a>> {
        let start = self.span();
        let operator = match self.text() {
            text @ ("-" | "--" | "!" | "~" | "*" | "&" | "&&") => &text[..1],
            _ => return self.postfix(),
        };
        self.take_operator(operator);
        self.descend()?;
        let operand = Box::new(self.unary()?);
        self.nesting -= 1;
        let kind = match UnaryOp::named(operator) {
            Some(op) => ExprKind::Unary(op, operand),
            None if operator == "*" => ExprKind::Deref(operand),
            None => ExprKind::AddressOf(operand),
        };
        self.node(start, kind)
    }

    fn postfix(&mut self) -> Option<Expr<'a>> {
        let mut base = self.primary()?;
        loop {
            let start = base.span;
            let kind = if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                ExprKind::Index(base.into(), index.into())
            } else if self.eat(".") {
                ExprKind::Member(base.into(), self.name()?)
            } else {
                return Some(base);
            };
            base = self.node(start, kind)?;
        }
    }

    fn primary(&mut self) -> Option<Expr<'a>> {
        let (start, text) = (self.span(), self.text());
        let kind = match self.kind() {
            TokenKind::Symbol if self.eat("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                return Some(Expr { span: self.since(start), ..inner });
            }
            TokenKind::Number => {
                self.advance();
                let (scalar, value) = number(text).unwrap_or_else(|message| {
                    self.report.error(start, &message);
                    self.is_broken = true;
                    (Scalar::AbstractInt, Value::Int(1))
                });
                if is_too_much_for_naga(text, scalar) {
                    self.report.firefox(start, "reads a hexadecimal float only if it is exact, and not an f16");
                }
                ExprKind::Literal(scalar, value.into())
            }
            TokenKind::Word if self.eat("true") || self.eat("false") => {
                ExprKind::Literal(Scalar::Bool, Value::Int((text == "true").into()).into())
            }
            TokenKind::Word if !self.is_keyword() => {
                let path = self.path()?;
                if self.eat("(") { ExprKind::Call(path.into(), self.expressions(")")?) } else { ExprKind::Path(path) }
            }
            _ => return self.expected("a value"),
        };
        self.node(start, kind)
    }

    pub(super) fn type_specifier(&mut self) -> Option<Expr<'a>> {
        if self.kind() != TokenKind::Word {
            return self.expected("a type");
        }
        let (start, path) = (self.span(), self.path()?);
        self.node(start, ExprKind::Path(path))
    }

    fn path(&mut self) -> Option<Path<'a>> {
        let name = self.name()?;
        let local = if let Some(&Meaning::Local(local)) = self.words.get(name.text) { Some(local) } else { None };
        if local.is_none() {
            self.uses.push(name);
        }
        Some(Path { name, local, template: self.template()?.into() })
    }

    /// Empty if no list follows.
    pub(super) fn template(&mut self) -> Option<Vec<Expr<'a>>> {
        if self.kind() != TokenKind::TemplateStart {
            return Some(Vec::new());
        }
        self.advance();
        if self.kind() == TokenKind::TemplateEnd { self.expected("a type or a value") } else { self.expressions(">") }
    }

    pub(super) fn expressions(&mut self, close: &str) -> Option<Vec<Expr<'a>>> {
        let mut all = Vec::new();
        self.list(close, &mut |parser| parser.expression().map(|item| all.push(item)))?;
        all.shrink_to_fit();
        Some(all)
    }

    fn node(&mut self, start: Span, kind: ExprKind<'a>) -> Option<Expr<'a>> {
        let height = 1 + match &kind {
            ExprKind::Literal(..) => 0,
            ExprKind::Path(path) => tallest(&path.template),
            ExprKind::Call(path, arguments) => tallest(&path.template).max(tallest(arguments)),
            ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => left.height.max(right.height),
            ExprKind::Member(one, _) | ExprKind::Unary(_, one) | ExprKind::AddressOf(one) | ExprKind::Deref(one) => {
                one.height
            }
        };
        let span = self.since(start);
        if height > MAX_EXPRESSION_DEPTH {
            let message = format!("this is nested or chained too deeply: the limit is {MAX_EXPRESSION_DEPTH} levels");
            return self.report.fail(Diagnostic::error(span, message).with_hint("split it up with `let` or functions"));
        }
        Some(Expr { kind, span, height })
    }
}
