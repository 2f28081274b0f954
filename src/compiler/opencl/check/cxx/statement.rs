//! Statements. An error is kept with the function, and checking goes on with the next statement.

use super::{Checked, Cxx};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::syntax::{self, Branch, Declaration, Expr, Name, Statement as Syntax};
use crate::opencl::tree::{Arm, ExprId, Loop, Statement};
use crate::preprocess::Punct;
use crate::source::Span;

type Out = Vec<Statement>;

impl<'a> Cxx<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Syntax<'a>], out: &mut Out) {
        for statement in statements {
            out.extend(self.mark_statement(statement));
            self.setup(std::slice::from_ref(statement), out);
        }
    }

    /// Statements that are part of another's head, so that the debugger does not stop for them.
    #[inline(always)]
    fn setup(&mut self, statements: &'a [Syntax<'a>], out: &mut Out) {
        for statement in statements {
            if let Err(error) = self.nested(Span::NONE, |cxx| cxx.statement(statement, out)) {
                self.keep(error);
            }
        }
    }

    /// In a scope of its own.
    pub(super) fn body(&mut self, statement: &'a Syntax<'a>) -> Out {
        let own = if let Syntax::Block(inner) = statement { inner } else { std::slice::from_ref(statement) };
        self.scoped(|cxx, out| cxx.statements(own, out)).0
    }

    fn block(&mut self, rule: impl FnOnce(&mut Self, &mut Out) -> Checked) -> Checked<Statement> {
        let (statements, result) = self.scoped(rule);
        result.map(|()| Statement::Block(statements))
    }

    fn statement(&mut self, statement: &'a Syntax<'a>, out: &mut Out) -> Checked {
        let checked = match statement {
            Syntax::Block(_) => Statement::Block(self.body(statement)),
            Syntax::If(branches, otherwise) => {
                self.block(|cxx, out| cxx.if_statement(branches, otherwise.as_deref(), out))?
            }
            Syntax::Loop(source) => Statement::Block(self.scoped(|cxx, out| cxx.loop_statement(source, out)).0),
            Syntax::RangeFor(source) => self.block(|cxx, out| cxx.range_for(source, out))?,
            Syntax::Switch(source) => Statement::Block(self.scoped(|cxx, out| cxx.switch(source, out)).0),
            Syntax::Try(body, handlers, span) => self.try_statement(body, handlers, *span)?,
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
        let (jump, span) = match statement {
            Syntax::Expression(expression) => return self.effects(expression).map(Statement::Expression),
            Syntax::Case(values, span) => {
                let ends = values
                    .iter()
                    .map(|value| self.integer_constant(value, "a case's value"))
                    .collect::<Checked<Vec<_>>>()?;
                (self.c.case(ends.first().copied().zip(ends.last().copied()), *span), *span)
            }
            Syntax::Label(name) => (self.c.define_label(label(self, name)), name.span),
            Syntax::Goto(name) => {
                let name = label(self, name);
                (self.c.flow().goto(name), name.span)
            }
            Syntax::Break(span) => (self.c.break_statement(*span), *span),
            Syntax::Continue(span) => (self.c.continue_statement(*span), *span),
            Syntax::Return(value, span) => return self.return_statement(value.as_ref(), *span),
            Syntax::Broken(error) => return Err(error.clone()),
            _ => unreachable!("it holds other statements or declarations"),
        };
        self.jump(jump, span)
    }

    fn effects(&mut self, expression: &'a Expr<'a>) -> Checked<ExprId> {
        self.value(expression).and_then(|value| self.discard(value)).map(|effects| self.end_effects(effects))
    }

    #[inline(never)]
    fn local_declaration(&mut self, declaration: &'a Declaration<'a>, out: &mut Out) -> Checked {
        match declaration {
            Declaration::Variable(variable) => self.local(variable, out),
            Declaration::Bindings(variable, names) => self.bindings(variable, names, None, out),
            _ => self.declare(declaration),
        }
    }

    /// After an error it gives some value, so that the statements which depend on it are still checked.
    fn recovered(&mut self, value: Checked<ExprId>, span: Span) -> ExprId {
        let value = value.unwrap_or_else(|error| {
            self.keep(error);
            self.c.error_expression(span)
        });
        self.end_expression(value)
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
        out: &mut Out,
    ) -> Checked {
        let (mut arms, mut is_decided) = (Vec::new(), false);
        for (index, branch) in branches.iter().enumerate() {
            // Its setup must run only if the earlier conditions are false.
            if !branch.setup.is_empty() && index > 0 {
                let rest = self.nested(branch.span, |cxx| {
                    cxx.block(|cxx, out| {
                        out.extend(cxx.mark(branch.span, false));
                        cxx.if_statement(&branches[index..], otherwise, out)
                    })
                })?;
                out.push(if arms.is_empty() { rest } else { Statement::If(arms, Some(rest.into())) });
                return Ok(());
            }
            self.setup(&branch.setup, out);
            if branch.is_constexpr {
                if self.constant_truth(&branch.condition, "the condition of 'if constexpr'")? {
                    otherwise = Some(&branch.body);
                    break;
                }
                continue;
            }
            let mut condition = self.in_branch(is_decided, |cxx| cxx.condition(&branch.condition));
            let known = self.c.program.constant(condition);
            if index > 0 && known.is_none() {
                let mark = self.mark(branch.span, false);
                condition = self.c.after_mark(mark, Some(condition)).unwrap_or(condition);
            }
            let body = Statement::Block(self.in_branch(is_decided || known == Some(0), |cxx| cxx.body(&branch.body)));
            arms.push(Arm { condition, body, span: branch.span });
            is_decided |= known == Some(1);
        }
        let otherwise = otherwise.map(|body| Statement::Block(self.in_branch(is_decided, |cxx| cxx.body(body))));
        arms.shrink_to_fit();
        out.extend(if arms.is_empty() { otherwise } else { Some(Statement::If(arms, otherwise.map(Box::new))) });
        Ok(())
    }

    #[inline(never)]
    fn loop_statement(&mut self, source: &'a syntax::Loop<'a>, out: &mut Out) {
        let &syntax::Loop { tests_first, unroll, span, .. } = source;
        self.setup(source.setup.as_slice(), out);
        let condition = source.condition.as_ref().map(|condition| self.condition(condition));
        let step = source.step.as_ref().map(|step| self.effects(step)).map(|step| self.recovered(step, span));
        self.c.flow().begin_loop();
        let (body, exits) =
            (Statement::Block(self.breakable(true, |cxx| cxx.body(&source.body))), self.c.flow().end_loop());
        let mark = self.mark(source.step.as_ref().or(source.condition.as_ref()).map_or(span, |next| next.span), false);
        let step = self.c.after_mark(mark, step);
        out.push(Statement::Loop(Loop { condition, tests_first, body, step, unroll, exits, span }.into()));
    }

    #[inline(never)]
    fn switch(&mut self, source: &'a Branch<'a>, out: &mut Out) {
        self.setup(&source.setup, out);
        let selector =
            self.value(&source.condition).and_then(|value| self.builtin_operand(value)).map(|value| value.id);
        let selector = self.recovered(selector, source.span);
        let selector = self.c.begin_switch(selector);
        self.confirm(()).unwrap_or_else(|error| self.keep(error));
        let body = self.breakable(false, |cxx| cxx.body(&source.body));
        out.extend(self.c.end_switch(selector, body, source.span));
    }
}
