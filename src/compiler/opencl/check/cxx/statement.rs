//! Statements. An error is kept with the function, and checking goes on with the next statement.

use super::fit::Allowed;
use super::initialize::Given;
use super::scope::Wanted;
use super::{Checked, Cxx, Entity, Object, Operand, Overloads, Ty, Value, error};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::{self, Branch, CONSTRUCTOR, Declaration, Expr, Name, RangeFor, Statement as Syntax};
use crate::opencl::tree::{Arm, ExprId, Loop, Statement};
use crate::preprocess::Punct;
use crate::source::Span;

type Out = Vec<Statement>;

/// The condition of a range-based `for`, its step, and the element that the body sees.
type Iteration = (ExprId, ExprId, Value);

impl<'a> Cxx<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Syntax<'a>], out: &mut Out) {
        for statement in statements {
            if let Err(error) = self.nested(Span::NONE, |cxx| cxx.statement(statement, out)) {
                self.keep(error);
            }
        }
    }

    /// In a scope of its own.
    fn body(&mut self, statement: &'a Syntax<'a>) -> Out {
        let (mut out, own) =
            (Vec::new(), if let Syntax::Block(inner) = statement { inner } else { std::slice::from_ref(statement) });
        self.in_block(|cxx| cxx.statements(own, &mut out));
        out
    }

    fn statement(&mut self, statement: &'a Syntax<'a>, out: &mut Out) -> Checked {
        let checked = match statement {
            Syntax::Block(_) => Statement::Block(self.body(statement)),
            Syntax::If(branches, otherwise) => self.in_block(|cxx| cxx.if_statement(branches, otherwise.as_deref()))?,
            Syntax::Loop(source) => self.in_block(|cxx| cxx.loop_statement(source)),
            Syntax::RangeFor(source) => self.in_block(|cxx| cxx.range_for(source))?,
            Syntax::Switch(source) => self.in_block(|cxx| cxx.switch(source)),
            Syntax::Declarations(declarations) => {
                for declaration in declarations {
                    self.local_declaration(declaration, out).unwrap_or_else(|error| self.keep(error));
                }
                return Ok(());
            }
            Syntax::Assembly(source) => return self.assembly(source, out),
            _ => self.simple_statement(statement)?,
        };
        out.push(checked);
        self.confirm(())
    }

    #[inline(never)]
    fn simple_statement(&mut self, statement: &'a Syntax<'a>) -> Checked<Statement> {
        let label = |cxx: &Self, name: &Name| crate::opencl::syntax::Name {
            symbol: cxx.c.symbols.find(name.text).unwrap_or_default(),
            span: name.span,
        };
        Ok(match statement {
            Syntax::Expression(expression) => Statement::Expression(self.effects(expression)?),
            Syntax::Case(value, span) => {
                let value = value.as_ref().map(|value| self.integer_constant(value, "a case's value")).transpose()?;
                self.c.case(value.map(|value| (value, value)), *span)
            }
            Syntax::Label(name) => self.c.define_label(label(self, name)),
            Syntax::Goto(name) => {
                let name = label(self, name);
                self.c.flow().goto(name)
            }
            Syntax::Break(span) => self.c.break_statement(*span),
            Syntax::Continue(span) => self.c.continue_statement(*span),
            Syntax::Return(value, span) => self.return_statement(value.as_ref(), *span)?,
            Syntax::Broken(error) => return Err(error.clone()),
            _ => unreachable!("it holds other statements or declarations"),
        })
    }

    fn effects(&mut self, expression: &'a Expr<'a>) -> Checked<ExprId> {
        self.value(expression).and_then(|value| self.discard(value))
    }

    #[inline(never)]
    fn local_declaration(&mut self, declaration: &'a Declaration<'a>, out: &mut Out) -> Checked {
        match declaration {
            Declaration::Variable(variable) => self.local(variable, out),
            Declaration::Bindings(variable, names) => self.bindings(variable, names, out),
            _ => self.declare(declaration),
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<&'a Expr<'a>>, span: Span) -> Checked<Statement> {
        let Some(id) = self.frame.instance else { return Err(error(span, "'return' must be in a function")) };
        let (name, written) = (self[id].name().text, &self[id].declared.syntax.signature.result);
        if name == CONSTRUCTOR
            && value.is_none()
            && let Some(this) = self.frame.this
        {
            return Ok(Statement::Return(Some(self.use_object(this, span).and_then(|this| self.read(this))?.id), span));
        }
        let mut operand = value.map(|value| self.operand(value)).transpose()?;
        if written.has_auto() {
            let own = operand.map(|operand| self.as_value(operand)).transpose()?;
            let ty = own.map_or(Ok(Ty::VOID), |own| self.deduce_auto(written, value, own))?;
            let first = *self[id].result.get_or_insert(ty);
            if first != ty {
                return Err(error(
                    span,
                    format!(
                        "this returns {}, and an earlier 'return' gave {}",
                        self.describe(ty),
                        self.describe(first)
                    ),
                ));
            }
            operand = own.map(Operand::Value);
        }
        let result = self[id].result.unwrap_or(Ty::VOID);
        Ok(match (operand, result.plain() == Ty::VOID) {
            (None, true) => Statement::Return(None, span),
            (Some(Operand::Value(value)), true) if value.ty == Ty::VOID => Statement::Return(Some(value.id), span),
            (Some(operand), false) => Statement::Return(Some(self.pass(operand, result, Allowed::Implicit)?), span),
            (Some(_), true) => return Err(error(span, format!("void function '{name}' should not return a value"))),
            (None, false) => return Err(error(span, format!("non-void function '{name}' should return a value"))),
        })
    }

    /// After an error it gives some value, so that the statements which depend on it are still checked.
    fn recovered(&mut self, value: Checked<ExprId>, span: Span) -> ExprId {
        value.unwrap_or_else(|error| {
            self.keep(error);
            self.c.error_expression(span)
        })
    }

    #[inline(never)]
    fn condition(&mut self, expression: &'a Expr<'a>) -> ExprId {
        let truth = self.operand(expression).and_then(|operand| self.truth(operand));
        if matches!(&*expression.kind, syntax::ExprKind::Chain(_, rest) if rest[0].0 == Punct::Eq) {
            let warning = Diagnostic::warning(expression.span, "using the result of an assignment as a condition");
            self.c.report(warning.with_hint("write '==' to compare, or add parentheses if this is meant"));
        }
        self.recovered(truth, expression.span)
    }

    #[inline(never)]
    fn if_statement(
        &mut self,
        branches: &'a [Branch<'a>],
        mut otherwise: Option<&'a Syntax<'a>>,
    ) -> Checked<Statement> {
        let (mut out, mut arms, mut is_decided) = (Vec::new(), Vec::new(), false);
        for (index, branch) in branches.iter().enumerate() {
            // Its setup must run only if the earlier conditions are false.
            if !branch.setup.is_empty() && index > 0 {
                let rest = self
                    .nested(branch.span, |cxx| cxx.in_block(|cxx| cxx.if_statement(&branches[index..], otherwise)))?;
                out.push(if arms.is_empty() { rest } else { Statement::If(arms, Some(rest.into())) });
                return Ok(Statement::Block(out));
            }
            self.statements(&branch.setup, &mut out);
            if branch.is_constexpr {
                if self.constant_truth(&branch.condition, "the condition of 'if constexpr'")? {
                    otherwise = Some(&branch.body);
                    break;
                }
                continue;
            }
            let condition = self.in_branch(is_decided, |cxx| cxx.condition(&branch.condition));
            let known = self.c.program.constant(condition);
            let body = Statement::Block(self.in_branch(is_decided || known == Some(0), |cxx| cxx.body(&branch.body)));
            arms.push(Arm { condition, body, span: branch.span });
            is_decided |= known == Some(1);
        }
        let otherwise = otherwise.map(|body| Statement::Block(self.in_branch(is_decided, |cxx| cxx.body(body))));
        out.extend(if arms.is_empty() { otherwise } else { Some(Statement::If(arms, otherwise.map(Box::new))) });
        Ok(Statement::Block(out))
    }

    #[inline(never)]
    fn loop_statement(&mut self, source: &'a syntax::Loop<'a>) -> Statement {
        let (&syntax::Loop { tests_first, unroll, span, .. }, mut out) = (source, Vec::new());
        self.statements(source.setup.as_slice(), &mut out);
        let condition = source.condition.as_ref().map(|condition| self.condition(condition));
        let step = source.step.as_ref().map(|step| self.effects(step)).map(|step| self.recovered(step, span));
        self.c.flow().begin_loop();
        let (body, exits) = (Statement::Block(self.body(&source.body)), self.c.flow().end_loop());
        out.push(Statement::Loop(Loop { condition, tests_first, body, step, unroll, exits, span }.into()));
        Statement::Block(out)
    }

    #[inline(never)]
    fn switch(&mut self, source: &'a Branch<'a>) -> Statement {
        let mut out = Vec::new();
        self.statements(&source.setup, &mut out);
        let selector =
            self.value(&source.condition).and_then(|value| self.builtin_operand(value)).map(|value| value.id);
        let selector = self.recovered(selector, source.span);
        let selector = self.c.begin_switch(selector);
        self.confirm(()).unwrap_or_else(|error| self.keep(error));
        let body = self.body(&source.body);
        out.extend(self.c.end_switch(selector, body, source.span));
        Statement::Block(out)
    }

    #[inline(never)]
    fn range_for(&mut self, source: &'a RangeFor<'a>) -> Checked<Statement> {
        let (&RangeFor { unroll, span, .. }, mut out, mut body) = (source, Vec::new(), Vec::new());
        let header = self.iteration(&source.range, &mut out).and_then(|(condition, step, element)| {
            let given = Given { operands: vec![Operand::Value(element)], allowed: Allowed::Implicit };
            let (ty, value) = self.typed_value(&source.variable, Some(given))?;
            Ok((condition, step, self.automatic(&source.variable, ty, value, &mut body)?))
        });
        let variable = header.as_ref().map_or(Entity::Failed, |header| Entity::Local(header.2));
        self.bind(self.scope, source.variable.path.last.name, variable);
        self.c.flow().begin_loop();
        body.push(Statement::Block(self.body(&source.body)));
        let (exits, (condition, step, _), body) = (self.c.flow().end_loop(), header?, Statement::Block(body));
        out.push(Statement::Loop(
            Loop { condition: Some(condition), tests_first: true, body, step: Some(step), unroll, exits, span }.into(),
        ));
        Ok(Statement::Block(out))
    }

    /// An unnamed variable that starts as `value`.
    fn hold(&mut self, value: Value, ty: Ty, out: &mut Out) -> Checked<Object> {
        let (name, value) =
            (self.name_at("", self.span(value)), self.pass(Operand::Value(value), ty, Allowed::Implicit)?);
        self.temporary_variable(name, ty, Some(value), out)
    }

    /// An array is walked by an index, so that the loop can be unrolled, and a class by its `begin()` and `end()`.
    fn iteration(&mut self, range: &'a Expr<'a>, out: &mut Out) -> Checked<Iteration> {
        let span = range.span;
        let range = match self.operand(range)? {
            Operand::List(items, _) if let Some(&(_, Operand::Value(first))) = items.first() => {
                let ty = self.decayed(first.ty);
                let ty = self.array_of(ty, None);
                self.array_value(ty, Operand::List(items, span))?
            }
            operand => self.as_value(operand)?,
        };
        let reference = self.reference_to(range.ty, range.category != super::Category::Lvalue);
        let range = self.hold(range, reference, out)?;
        let whole = self.use_object(range, span)?;
        let (first, last) = match (self.as_array(whole.ty), self.as_class(whole.ty)) {
            (Some((_, Some(length))), _) => {
                (self.constant(Ty::INT, 0, span)?, self.constant(Ty::INT, length.into(), span)?)
            }
            (_, Some(_)) => (self.call_method(range, "begin", span)?, self.call_method(range, "end", span)?),
            _ => return Err(error(span, format!("a range-based 'for' cannot walk {}", self.describe(whole.ty)))),
        };
        let (at, last) = (self.hold(first, first.ty.plain(), out)?, self.hold(last, last.ty.plain(), out)?);
        let operator = if self.as_class(whole.ty).is_some() { Punct::BangEq } else { Punct::Less };
        let (left, right) = (self.use_object(at, span)?, self.use_object(last, span)?);
        let condition = self.binary(
            operator,
            Operand::Value(left),
            Operand::Value(right),
            self.name_at(operator.spelling(), span),
        )?;
        let apply = |cxx: &mut Self, operator| {
            let at = cxx.use_object(at, span)?;
            cxx.prefix(operator, Operand::Value(at), span).and_then(|result| cxx.as_value(result))
        };
        let step = apply(self, Punct::PlusPlus).and_then(|step| self.discard(step))?;
        let element = match operator {
            Punct::Less => self.use_object(at, span).and_then(|index| self.element(whole, index, span))?,
            _ => apply(self, Punct::Star)?,
        };
        Ok((self.truth(Operand::Value(condition))?, step, element))
    }

    fn call_method(&mut self, object: Object, text: &'a str, span: Span) -> Checked<Value> {
        let (object, name) = (self.use_object(object, span)?, self.name_at(text, span));
        let found = self.scope_of(object.ty, span).and_then(|scope| self.find_in(scope, name, Wanted::Anything))?;
        let candidates = super::name::functions_among(found);
        self.call_overloads(&Overloads { name, candidates, arguments: None, object: Some(object) }, Vec::new(), span)
    }
}
