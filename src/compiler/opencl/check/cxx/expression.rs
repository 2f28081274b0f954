//! Walks an expression, and checks its literals.

use super::name::functions_among;
use super::scope::Wanted;
use super::{Checked, Cxx, Operand, Overloads, Ty, Value, error, unsupported};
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
                let object = cxx.value(object).or_else(|error| cxx.stand_in_for_tensor(path).ok_or(error));
                object.and_then(|object| cxx.member(object, *is_arrow, path))
            }
            ExprKind::List(items) => cxx.items(items).map(|items| Operand::List(items, span)),
            ExprKind::Chain(first, rest) => cxx.chain(first, rest).map(Operand::Value),
            ExprKind::Call(callee, arguments) => cxx.call(callee, arguments, span).map(Operand::Value),
            ExprKind::Prefix(Punct::Amp, operand) if let Some(pointer) = cxx.field_pointer(operand)? => {
                Ok(Operand::Value(pointer))
            }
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
                let given = self.given_directly(arguments)?;
                let ty = match self.bare_template(ty) {
                    Some(id) => self.deduce_class(id, &given.operands, span)?,
                    None => self.resolve(ty)?,
                };
                self.functional_cast(ty, given, span)
            }
            ExprKind::PointedMember { object, is_arrow, pointer } => {
                self.pointed_member([object, pointer], *is_arrow, None, span)
            }
            ExprKind::New(syntax) => self.new_expression(syntax, span),
            ExprKind::Delete { is_array, pointer } => self.delete_expression(pointer, *is_array, span),
            ExprKind::Throw(operand) => self.throw(operand, span),
            ExprKind::Typeid(operand) => self.type_id(operand, span),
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
            ExprKind::Number(text) => {
                self.number(text, span).or_else(|error| self.suffixed_number(text, span).ok_or(error)?)
            }
            ExprKind::Suffixed(tokens, suffix) => {
                let bytes = string_bytes(tokens)?;
                let length = self.constant(self.size_type(), bytes.len() as u64, span)?;
                let arguments = [self.string(bytes, span), length];
                let unknown = || error(suffix.span, format!("a string cannot have the suffix '{}'", suffix.text));
                self.apply_suffix(suffix.text, &arguments, span).ok_or_else(unknown)?
            }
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
            ExprKind::Offsetof(member) => self.offset_of(member),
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
            (Element::Double, _) if text.ends_with(['l', 'L']) => Some(Scalar::LongDouble),
            _ => Scalar::of(element),
        };
        self.constant(scalar.map_or(Ty::INT, Ty::of), bits, span)
    }

    /// `None` if no `operator""` has its suffix.
    fn suffixed_number(&mut self, text: &str, span: Span) -> Option<Checked<Value>> {
        let ends = (1..text.len()).filter(|&end| text.is_char_boundary(end));
        ends.into_iter().find_map(|end| {
            let value = self.number(&text[..end], span).ok()?;
            let ty = Ty::of(if self.representation(value.ty)?.is_float() {
                Scalar::LongDouble
            } else {
                Scalar::UnsignedLongLong
            });
            let value = Value::prvalue(self.convert(value, ty).ok()?, ty);
            self.apply_suffix(&text[end..], &[value], span)
        })
    }

    fn apply_suffix(&mut self, suffix: &str, arguments: &[Value], span: Span) -> Option<Checked<Value>> {
        let name = self.name_at(LITERAL, span);
        let mut candidates = functions_among(self.find(name, Wanted::Anything).ok()?);
        candidates.retain(|candidate| candidate.syntax.suffix == suffix);
        candidates.first()?;
        let arguments = arguments.iter().copied().map(Operand::Value).collect();
        Some(self.call_overloads(&Overloads::new(name, candidates, None), arguments, span))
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
        let first = self.c.program.expressions.len();
        let (mut checked, result) = self.apart(|cxx| cxx.scoped(|cxx, out| cxx.last_value(statements, span, out)));
        checked.extend(result.iter().map(|value| tree::Statement::Expression(value.id)));
        let id = self.c.end_statement_expression(checked, first, span);
        Ok(Value::prvalue(id, result?.ty))
    }

    fn last_value(&mut self, all: &'a [Statement<'a>], span: Span, out: &mut Vec<tree::Statement>) -> Checked<Value> {
        let [before @ .., Statement::Expression(last)] = all else {
            self.statements(all, out);
            return Ok(self.nothing(span));
        };
        self.statements(before, out);
        let value = self.value(last).and_then(|value| self.read(value))?;
        if !self.is_trivial(value.ty, span)? {
            return Err(unsupported(span, "a statement expression whose value has a destructor or a copy constructor"));
        }
        let id = self.end_expression(value.id);
        if !out.iter().any(|statement| matches!(statement, tree::Statement::OnThrow(_))) {
            return Ok(Value { id, ..value });
        }
        let (keeping, kept) = self.keep_value(id);
        out.push(keeping);
        Ok(kept.map_or_else(|| self.nothing(span), |id| Value { id, ..value }))
    }
}
