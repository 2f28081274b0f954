//! The range-based `for`.

use super::fit::Allowed;
use super::initialize::Given;
use super::{Category, Checked, Cxx, Entity, Object, Operand, Overloads, Ty, Value, error};
use crate::opencl::cxx::syntax::{Declaration, Expr, RangeFor};
use crate::opencl::tree::{ExprId, Loop, Statement};
use crate::preprocess::Punct;
use crate::source::Span;

/// The variable that walks a range, and whether it is an index into `range`.
#[derive(Clone, Copy)]
struct Cursor {
    range: Object,
    at: Object,
    is_index: bool,
}

impl<'a> Cxx<'a> {
    #[inline(never)]
    pub(super) fn range_for(&mut self, source: &'a RangeFor<'a>, out: &mut Vec<Statement>) -> Checked {
        let (&RangeFor { unroll, span, .. }, header) = (source, self.iteration(&source.range, out));
        self.c.flow().begin_loop();
        let (body, ()) = self.breakable(true, |cxx| {
            cxx.scoped(|cxx, body| {
                let cursor = header.as_ref().map(|header| header.0).map_err(|_| super::follow_on());
                cxx.declare_element(source, cursor, body).unwrap_or_else(|error| cxx.keep(error));
                body.push(Statement::Block(cxx.body(&source.body)));
            })
        });
        let (exits, (_, condition, step), body) = (self.c.flow().end_loop(), header?, Statement::Block(body));
        let mark = self.mark(span, false);
        let step = self.c.after_mark(mark, Some(step));
        let repeated = Loop { condition: Some(condition), tests_first: true, body, step, unroll, exits, span };
        out.push(Statement::Loop(repeated.into()));
        Ok(())
    }

    /// Its names are declared even after an error, so that their uses add no more.
    #[inline(never)]
    fn declare_element(
        &mut self,
        source: &'a RangeFor<'a>,
        cursor: Checked<Cursor>,
        out: &mut Vec<Statement>,
    ) -> Checked {
        let element = cursor.and_then(|cursor| self.current(cursor, source.range.span));
        let given = element.map(|element| Some(Given::one(Operand::Value(element), Allowed::Implicit)));
        match &source.declaration {
            Declaration::Variable(syntax) => {
                let initial = given.and_then(|given| self.typed_value(syntax, given));
                let object = initial.and_then(|(ty, value)| self.automatic(syntax, ty, value, None, out));
                self.bind(
                    self.scope,
                    syntax.path.last.name,
                    object.as_ref().map_or(Entity::Failed, |&it| Entity::Local(it)),
                );
                object.map(drop)
            }
            Declaration::Bindings(syntax, names) => {
                names.iter().for_each(|&name| self.bind(self.scope, name, Entity::Failed));
                self.bindings(syntax, names, given?, out)
            }
            _ => Err(error(source.span, "a range-based 'for' must declare a variable")),
        }
    }

    fn current(&mut self, cursor: Cursor, span: Span) -> Checked<Value> {
        let at = self.use_object(cursor.at, span)?;
        match cursor.is_index {
            true => self.use_object(cursor.range, span).and_then(|whole| self.element(whole, at, span)),
            false => self.prefix(Punct::Star, Operand::Value(at), span).and_then(|element| self.as_value(element)),
        }
    }

    /// An unnamed variable that starts as `value`.
    fn hold(&mut self, value: Value, ty: Ty, out: &mut Vec<Statement>) -> Checked<Object> {
        let (name, value) =
            (self.name_at("", self.span(value)), self.pass(Operand::Value(value), ty, Allowed::Implicit)?);
        self.temporary_variable(name, ty, Some(value), out)
    }

    /// Gives the condition and the step too. An array is walked by an index, so that the loop can be unrolled.
    #[inline(never)]
    fn iteration(&mut self, range: &'a Expr<'a>, out: &mut Vec<Statement>) -> Checked<(Cursor, ExprId, ExprId)> {
        let span = range.span;
        let range = match self.operand(range)? {
            Operand::List(items, _) if let Some(&(_, Operand::Value(first))) = items.first() => {
                let ty = self.decayed(first.ty);
                let ty = self.array_of(ty, None);
                self.array_value(ty, Operand::List(items, span))?
            }
            operand => self.as_value(operand)?,
        };
        let (reference, ty) = (self.reference_to(range.ty, range.category != Category::Lvalue), range.ty);
        let (range, is_index) = (self.hold(range, reference, out)?, self.as_class(ty).is_none());
        let [at, last] = ["begin", "end"]
            .map(|end| self.range_end(range, end, span).and_then(|it| self.hold(it, it.ty.plain(), out)));
        let (at, operator) = (at?, if is_index { Punct::Less } else { Punct::BangEq });
        let [left, right] = [self.use_object(at, span)?, self.use_object(last?, span)?].map(Operand::Value);
        let condition = self.binary(operator, left, right, self.name_at(operator.spelling(), span))?;
        let condition = self.truth(Operand::Value(condition)).map(|truth| self.end_expression(truth))?;
        let step = self.use_object(at, span).and_then(|at| self.prefix(Punct::PlusPlus, Operand::Value(at), span))?;
        let step = self.as_value(step).and_then(|step| self.discard(step))?;
        Ok((Cursor { range, at, is_index }, condition, self.end_effects(step)))
    }

    /// `text` is `begin` or `end`.
    fn range_end(&mut self, range: Object, text: &'a str, span: Span) -> Checked<Value> {
        let (whole, name) = (self.use_object(range, span)?, self.name_at(text, span));
        let count = match (self.as_array(whole.ty), self.as_class(whole.ty)) {
            (Some((_, Some(length))), _) => self.constant(Ty::INT, length.into(), span)?,
            (_, Some(class)) => {
                let mut functions = Overloads::new(name, self.methods(class, text, span)?, Some(whole));
                if !functions.candidates.is_empty() {
                    return self.call_overloads(&functions, Vec::new(), span);
                }
                self.find_associated(name, vec![whole.ty], &mut functions.candidates)?;
                return self.call_overloads(
                    &Overloads { object: None, ..functions },
                    vec![Operand::Value(whole)],
                    span,
                );
            }
            _ => self
                .variable_length(whole.ty, span)?
                .ok_or_else(|| error(span, format!("a range-based 'for' cannot walk {}", self.describe(whole.ty))))?,
        };
        if text == "end" { Ok(count) } else { self.constant(count.ty, 0, span) }
    }
}
