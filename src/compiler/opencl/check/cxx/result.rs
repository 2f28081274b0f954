//! `return`. A result that is not trivial is made in memory that the caller gives.
//!
//! If every `return` names one variable, that variable is the result itself, as with g++. Programs rely on it: many a class
//! frees its memory in a destructor, has no copy constructor, and is still returned by value.

use super::fit::Allowed;
use super::scope::Wanted;
use super::variable::Home;
use super::{Category, Checked, Cxx, Entity, InstanceId, Object, Operand, Ty, Value, error, follow_on};
use crate::opencl::cxx::syntax::{self, CONSTRUCTOR, DESTRUCTOR, Declaration, Expr, ExprKind, Name, TypeKind};
use crate::opencl::tree::{ExprId, Statement};
use crate::source::Span;

/// That of the function being checked.
#[derive(Default)]
pub(super) struct Returned {
    /// The parameter that points to it.
    pub object: Option<Object>,
    /// The position of the variable that every `return` names.
    pub named: Option<u32>,
    /// That variable's destruction, which a `return` leaves out.
    pub cleanup: Option<ExprId>,
}

fn plain_name<'a>(expression: &Expr<'a>) -> Option<Name<'a>> {
    if let ExprKind::Name(path) = &*expression.kind { path.is_plain().then_some(path.last.name) } else { None }
}

/// The position of the only variable that has the name which every `return` gives.
pub(super) fn named_result(body: &[syntax::Statement]) -> Option<u32> {
    use syntax::Statement::*;
    let (mut pending, mut returned, mut declared) = (Vec::from_iter(body), Vec::new(), Vec::new());
    while let Some(statement) = pending.pop() {
        match statement {
            Return(value, _) => returned.push(plain_name(value.as_ref()?)?),
            Declarations(all) => declared.extend(all.iter().filter_map(|it| match it {
                Declaration::Variable(variable) => Some(variable.path.last.name),
                _ => None,
            })),
            Block(inner) => pending.extend(inner),
            If(branches, otherwise) => pending.extend(branches.iter().map(|it| &it.body).chain(otherwise.as_deref())),
            Loop(inner) => pending.push(&inner.body),
            RangeFor(inner) => pending.push(&inner.body),
            Switch(inner) => pending.push(&inner.body),
            Try(inner, handlers, _) => pending.extend(inner.iter().chain(handlers.iter().flat_map(|it| &it.body))),
            _ => {}
        }
    }
    let text = returned.first()?.text;
    declared.retain(|name| name.text == text);
    let [only] = declared[..] else { return None };
    returned.iter().all(|name| name.text == text && name.position > only.position).then_some(only.position)
}

impl<'a> Cxx<'a> {
    /// The memory of a result that is not trivial.
    pub(super) fn result_object(&mut self, ty: Ty, span: Span) -> Checked<Option<Object>> {
        if self.frame.result.object.is_none() && !self.is_trivial(ty, span)? {
            self.frame.result.object = Some(self.indirect_object(self.name_at("", span), ty.plain())?);
        }
        Ok(self.frame.result.object)
    }

    /// The result, if the variable of this name and type is to be that.
    pub(super) fn as_named_result(&mut self, name: Name<'a>, ty: Ty) -> Checked<Option<Object>> {
        let is_named = self.frame.result.named == Some(name.position) && self.will_run() && self.as_class(ty).is_some();
        let Some(id) = self.frame.instance.filter(|_| is_named) else { return Ok(None) };
        let is_deduced = matches!(self[id].declared.syntax.signature.result.kind, TypeKind::Auto);
        if !is_deduced && self[id].result.map(Ty::plain) != Some(ty.plain()) {
            return Ok(None);
        }
        Ok(self.result_object(ty, name.span)?.map(|result| Object { ty, ..result }))
    }

    /// The automatic variable that an expression names.
    fn own_variable(&mut self, expression: &Expr<'a>) -> Option<Object> {
        let Entity::Local(object) = self.find(plain_name(expression)?, Wanted::Anything).ok()?.pop()? else {
            return None;
        };
        (object.home == Home::Frame(self.frame.number) && self.as_class(object.ty).is_some()).then_some(object)
    }

    pub(super) fn return_statement(&mut self, value: Option<&'a Expr<'a>>, span: Span) -> Checked<Statement> {
        let Some(id) = self.frame.instance else { return Err(error(span, "'return' must be in a function")) };
        let name = self[id].name().text;
        if let (CONSTRUCTOR | DESTRUCTOR, None, Some(this)) = (name, value, self.frame.this) {
            let this = self.load(this.variable, span);
            return Ok(self.leave_function(Vec::new(), Some(this), span));
        }
        let mut operand = value.map(|value| self.operand(value)).transpose()?;
        if self[id].declared.syntax.signature.result.has_auto() {
            let own = operand.map(|operand| self.as_value(operand)).transpose()?;
            operand = self.deduce_result(id, value, own, span).map(|()| own.map(Operand::Value))?;
        }
        let result = self[id].result.unwrap_or(Ty::VOID);
        let operand = match (operand, result.plain() == Ty::VOID) {
            (None, true) => return Ok(self.leave_function(Vec::new(), None, span)),
            (Some(Operand::Value(value)), true) if value.ty == Ty::VOID => {
                return Ok(self.leave_function(Vec::new(), Some(value.id), span));
            }
            (Some(operand), false) => operand,
            (Some(_), true) => return Err(error(span, format!("void function '{name}' should not return a value"))),
            (None, false) => return Err(error(span, format!("non-void function '{name}' should return a value"))),
        };
        let variable = value.and_then(|value| self.own_variable(value));
        self.return_value(operand, variable, result, span)
    }

    fn deduce_result(&mut self, id: InstanceId, written: Option<&Expr>, value: Option<Value>, span: Span) -> Checked {
        let result = &self[id].declared.syntax.signature.result;
        let ty = value.map_or(Ok(Ty::VOID), |value| self.deduce_auto(result, written, value))?;
        let first = *self[id].result.get_or_insert(ty);
        if first == ty {
            return Ok(());
        }
        Err(error(
            span,
            format!("this returns {}, and an earlier 'return' gave {}", self.describe(ty), self.describe(first)),
        ))
    }

    /// `variable` is what the operand names, if that is about to end.
    fn return_value(
        &mut self,
        mut operand: Operand<'a>,
        variable: Option<Object>,
        ty: Ty,
        span: Span,
    ) -> Checked<Statement> {
        let (memory, mut before) = (self.result_object(ty, span)?, Vec::new());
        if let (Operand::Value(value), Some(_), Some(_)) = (&operand, variable, self.as_class(ty)) {
            let moved = Operand::Value(Value { category: Category::Xvalue, ..*value });
            if self.fit(&moved, ty.plain(), Allowed::Implicit).is_some() {
                operand = moved;
            }
        }
        let Some(memory) = memory else {
            return self
                .pass(operand, ty, Allowed::Implicit)
                .map(|value| self.leave_function(before, Some(value), span));
        };
        if variable.is_none_or(|variable| variable.variable != memory.variable) {
            let (value, object) = (self.pass(operand, ty, Allowed::Implicit)?, self.use_object(memory, span)?);
            let making = self.initialize_at(object, value)?;
            before.push(Statement::Expression(self.end_effects(making)));
        }
        let address = self.load(memory.variable, span);
        Ok(self.leave_function(before, Some(address), span))
    }

    /// The end of an implicit assignment.
    pub(super) fn return_this(&mut self, span: Span) -> Checked<Statement> {
        let this = self.frame.this.ok_or_else(follow_on)?;
        Ok(Statement::Return(Some(self.load(this.variable, span)), span))
    }

    /// Evaluates `value` before the function's objects are destroyed.
    pub(super) fn leave_function(
        &mut self,
        mut statements: Vec<Statement>,
        value: Option<ExprId>,
        span: Span,
    ) -> Statement {
        let (mut value, mut cleanups) = (value.map(|value| self.end_expression(value)), self.cleanups_after(0));
        cleanups.retain(|it| !matches!(it, Statement::Expression(id) if Some(*id) == self.frame.result.cleanup));
        if let Some(computed) = value.filter(|&it| !cleanups.is_empty() && self.c.program.constant(it).is_none()) {
            let keeping;
            (keeping, value) = self.keep_value(computed);
            statements.push(keeping);
        }
        if statements.is_empty() && cleanups.is_empty() {
            return Statement::Return(value, span);
        }
        statements.extend(cleanups.into_iter().chain([Statement::Return(value, span)]));
        Statement::Block(statements)
    }
}
