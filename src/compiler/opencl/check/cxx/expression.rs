//! Walks an expression, and checks its literals.

use super::scope::Wanted;
use super::{Checked, Cxx, Operand, Ty, Value, error, unsupported};
use crate::builtins::Element;
use crate::literal;
use crate::opencl::cxx::syntax::*;
use crate::opencl::cxx::token::Token;
use crate::opencl::tree;
use crate::preprocess::Punct;
use crate::source::Span;

/// Adjacent string literals, joined.
pub(super) fn string_bytes(tokens: &[Token]) -> Checked<Vec<u8>> {
    let each = tokens.iter().map(|token| literal::bytes(token.text).map_err(|message| error(token.span, message)));
    Ok(each.collect::<Checked<Vec<_>>>()?.concat())
}

impl<'a> Cxx<'a> {
    pub(super) fn value(&mut self, expression: &'a Expr<'a>) -> Checked<Value> {
        self.operand(expression).and_then(|operand| self.as_value(operand))
    }

    pub(super) fn operand(&mut self, expression: &'a Expr<'a>) -> Checked<Operand<'a>> {
        let span = expression.span;
        self.nested(span, |cxx| match &*expression.kind {
            ExprKind::Name(path) => cxx.find_path(path, Wanted::Anything).and_then(|found| cxx.named(path, found)),
            ExprKind::Parenthesized(inner) => cxx.operand(inner),
            ExprKind::Member { object, is_arrow, path } => {
                cxx.value(object).and_then(|object| cxx.member(object, *is_arrow, path))
            }
            ExprKind::List(items) => cxx.items(items).map(|items| Operand::List(items, span)),
            ExprKind::Chain(first, rest) => cxx.chain(first, rest).map(Operand::Value),
            ExprKind::Call(callee, arguments) => cxx.call(callee, arguments, span).map(Operand::Value),
            ExprKind::Prefix(operator, operand) => {
                cxx.operand(operand).and_then(|operand| cxx.prefix(*operator, operand, span))
            }
            ExprKind::Fold { operator, left, right } => cxx.fold(*operator, left, right, span),
            _ => cxx.other_value(expression).map(Operand::Value),
        })
    }

    #[inline(never)]
    fn other_value(&mut self, expression: &'a Expr<'a>) -> Checked<Value> {
        let span = expression.span;
        match &*expression.kind {
            ExprKind::Postfix(operator, operand) => {
                self.value(operand).and_then(|value| self.postfix(*operator, value, span))
            }
            ExprKind::Conditional(operands) => self.conditional(operands, span),
            ExprKind::Subscript(base, index) => self.subscript(base, index, span),
            ExprKind::Launch { kernel, configuration, arguments } => {
                self.launch(kernel, configuration, arguments, span)
            }
            ExprKind::Cast(cast, ty, operand) => {
                let (operand, to) = (self.operand(operand), self.resolve(ty)?);
                self.cast(*cast, operand?, to, span)
            }
            ExprKind::Construct(ty, arguments) => {
                self.resolve(ty).and_then(|ty| self.functional_cast(ty, arguments, span))
            }
            ExprKind::Sizeof(operand) => self.measure(operand, true, span),
            ExprKind::Alignof(operand) => self.measure(operand, false, span),
            ExprKind::Lambda(lambda) => self.lambda(lambda, span),
            ExprKind::Statements(statements) => self.statement_expression(statements, span),
            kind => self.leaf(kind, span),
        }
    }

    #[inline(never)]
    fn leaf(&mut self, kind: &'a ExprKind<'a>, span: Span) -> Checked<Value> {
        match kind {
            ExprKind::Number(text) => self.number(text, span),
            ExprKind::Character(text) => {
                let value = literal::character(text).map_err(|message| error(span, message))?;
                self.constant(
                    if i8::try_from(value).is_ok() { Ty::of(Scalar::Char) } else { Ty::INT },
                    value as u64,
                    span,
                )
            }
            ExprKind::String(tokens) => Ok(self.string(string_bytes(tokens)?, span)),
            ExprKind::Boolean(value) => self.constant(Ty::BOOL, (*value).into(), span),
            ExprKind::Null => self.constant(Ty::NULL, 0, span),
            ExprKind::This => {
                let object = self.this_object(span)?.ok_or_else(|| error(span, "there is no 'this' here"))?;
                Ok(Value::prvalue(self.address(object)?, self.pointer_to(object.ty)))
            }
            ExprKind::PackSize(name) => self.pack_size(*name),
            ExprKind::Offsetof(ty, member) => self.offset_of(ty, *member),
            ExprKind::Trait(name, types) => self.type_trait(name, types, span),
            ExprKind::Unsupported(what) => Err(unsupported(span, what)),
            _ => Err(error(span, "this is not allowed outside a list of arguments or initializers")),
        }
    }

    fn number(&mut self, text: &str, span: Span) -> Checked<Value> {
        let (element, bits) = literal::number(text, Element::Double).map_err(|message| error(span, message))?;
        let scalar = match (element, text.contains("ll") || text.contains("LL")) {
            (Element::Long, true) => Some(Scalar::LongLong),
            (Element::ULong, true) => Some(Scalar::UnsignedLongLong),
            _ => Scalar::of(element),
        };
        self.constant(scalar.map_or(Ty::INT, Ty::of), bits, span)
    }

    pub(super) fn string(&mut self, bytes: Vec<u8>, span: Span) -> Value {
        let ty = self.array_of(self.qualify(Ty::of(Scalar::Char), CONST), Some(bytes.len() as u32 + 1));
        let place = self.c.string(bytes, span);
        if let tree::ExprKind::Variable(variable) = self.c.program[place].kind {
            self.known.constants.insert(variable);
        }
        Value::lvalue(place, ty)
    }

    /// Operands after an error are checked too, since one of them may change a variable that a launch depends on.
    fn chain(&mut self, first: &'a Expr<'a>, rest: &'a [(Punct, Span, Expr<'a>)]) -> Checked<Value> {
        let mut result = self.operand(first);
        for (operator, span, right) in rest {
            let (name, right) = (self.name_at(operator.spelling(), *span), self.operand(right));
            result = result.and_then(|left| self.binary(*operator, left, right?, name)).map(Operand::Value);
        }
        self.as_value(result?)
    }

    /// Each with the name that designates it, if any.
    fn items(&mut self, expressions: &'a [Expr<'a>]) -> Checked<Vec<(&'a str, Operand<'a>)>> {
        let (mut items, mut outcome) = (Vec::with_capacity(expressions.len()), Ok(()));
        for expression in expressions {
            outcome = outcome.and(match &*expression.kind {
                ExprKind::Expansion(inner, pattern) => self
                    .expand(pattern, expression.span, &|cxx| Ok(("", cxx.operand(inner)?)))
                    .map(|all| items.extend(all)),
                ExprKind::Designated(name, value) => self.operand(value).map(|value| items.push((name.text, value))),
                _ => self.operand(expression).map(|value| items.push(("", value))),
            });
        }
        for (_, item) in &items {
            self.note_kernel_argument(item);
        }
        outcome.map(|()| items)
    }

    pub(super) fn operands(&mut self, expressions: &'a [Expr<'a>]) -> Checked<Vec<Operand<'a>>> {
        Ok(self.items(expressions)?.into_iter().map(|(_, operand)| operand).collect())
    }

    fn statement_expression(&mut self, statements: &'a [Statement<'a>], span: Span) -> Checked<Value> {
        if self.frame.instance.is_none() {
            return Err(error(span, "a statement expression must be in a function"));
        }
        self.c.flow().begin_statement_expression();
        let (first, mut checked) = (self.c.program.expressions.len(), Vec::new());
        let result = self.in_block(|cxx| match statements {
            [before @ .., Statement::Expression(last)] => {
                cxx.statements(before, &mut checked);
                cxx.value(last).and_then(|value| cxx.read(value))
            }
            _ => {
                cxx.statements(statements, &mut checked);
                Ok(cxx.nothing(span))
            }
        });
        checked.extend(result.iter().map(|value| tree::Statement::Expression(value.id)));
        let id = self.c.end_statement_expression(checked, first, span);
        Ok(Value::prvalue(id, result?.ty))
    }
}
