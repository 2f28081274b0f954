//! Calls and statements.

use super::{Interpreter, Run, Stop};
use crate::opencl::tree::*;
use crate::opencl::types::TypeId;
use crate::source::Span;

enum Exit {
    Next,
    Break,
    Continue,
    Return(u64),
}

impl Interpreter<'_, '_> {
    #[inline(never)]
    pub(super) fn call(&mut self, function: FunctionId, arguments: &[ExprId], id: ExprId) -> Run {
        if !(self.may_call)(function) {
            return self.refuse(id, "this function is not 'constexpr'");
        }
        let values = arguments.iter().map(|&argument| self.own_copy(argument)).collect::<Run<Vec<_>>>()?;
        let body = self.program[function].body.as_ref().ok_or(Stop::NoBody(function, self.program[id].span))?;
        if body.is_unstructured {
            return self.refuse(id, "this function has a 'goto'");
        }
        let outer = std::mem::take(&mut self.locals);
        for ((&parameter, value), &argument) in body.parameters.iter().zip(values).zip(arguments) {
            self.declare(parameter, None).and_then(|address| self.store(address, value, argument))?;
        }
        let exit = self.statements(&body.statements)?;
        self.locals = outer;
        match exit {
            Exit::Return(value) => Ok(value),
            _ if self.program[function].result == TypeId::VOID => Ok(0),
            _ => self.refuse(id, "this call returns no value"),
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Run<Exit> {
        for statement in statements {
            match self.statement(statement)? {
                Exit::Next => {}
                exit => return Ok(exit),
            }
        }
        Ok(Exit::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Run<Exit> {
        self.nested(Span::NONE, |own| match statement {
            Statement::Expression(id) => own.value(*id).map(|_| Exit::Next),
            Statement::Declare(variable, initializer) => {
                own.declare(*variable, initializer.as_ref()).map(|_| Exit::Next)
            }
            Statement::Block(statements) => own.statements(statements),
            Statement::If(arms, otherwise) => {
                for arm in arms {
                    if own.value(arm.condition)? != 0 {
                        return own.statement(&arm.body);
                    }
                }
                otherwise.as_ref().map_or(Ok(Exit::Next), |body| own.statement(body))
            }
            Statement::Loop(source) => own.repeat(source),
            Statement::Switch(switch) => own.switch(switch),
            Statement::Label(_) | Statement::Case(_) | Statement::Goto(_) | Statement::OnThrow(_) => Ok(Exit::Next),
            Statement::Mark(_) => Ok(Exit::Next),
            Statement::Throw | Statement::Try(_) => Err(Stop::NotConstant(Span::NONE, "it uses exceptions")),
            Statement::Break => Ok(Exit::Break),
            Statement::Continue => Ok(Exit::Continue),
            Statement::Return(value, _) => value.map_or(Ok(0), |value| own.own_copy(value)).map(Exit::Return),
        })
    }

    #[inline(never)]
    fn repeat(&mut self, source: &Loop) -> Run<Exit> {
        let mut is_tested = source.tests_first;
        while source.condition.filter(|_| is_tested).map_or(Ok(1), |condition| self.value(condition))? != 0 {
            match self.statement(&source.body)? {
                Exit::Break => break,
                exit @ Exit::Return(_) => return Ok(exit),
                Exit::Next | Exit::Continue => source.step.map_or(Ok(0), |step| self.value(step))?,
            };
            is_tested = true;
        }
        Ok(Exit::Next)
    }

    #[inline(never)]
    fn switch(&mut self, switch: &Switch) -> Run<Exit> {
        let selector = self.value(switch.selector)?;
        self.spend(switch.body.len())?;
        let label = switch.cases.iter().find(|case| case.first == selector).map(|case| case.label).or(switch.default);
        let start =
            switch.body.iter().position(|statement| matches!(statement, Statement::Case(own) if Some(*own) == label));
        Ok(match self.statements(&switch.body[start.unwrap_or(switch.body.len())..])? {
            Exit::Break => Exit::Next,
            exit => exit,
        })
    }
}
