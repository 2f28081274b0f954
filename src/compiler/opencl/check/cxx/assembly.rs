//! `asm` statements. The toolkit lowers the text, and gives a value for each output.

use std::rc::Rc;

use super::expression::string_bytes;
use super::{Checked, Cxx, Operand, Value, error, unsupported};
use crate::ir::{self, Builder, MemoryAccess, Values};
use crate::opencl::cxx::syntax::{Assembly, Expr};
use crate::opencl::tree::{Callee, ExprKind, Statement};
use crate::opencl::types::TypeId;

impl<'a> Cxx<'a> {
    fn assembly_operand(&mut self, expression: &'a Expr<'a>) -> Checked<Value> {
        let value = self.value(expression)?;
        match self.as_class(value.ty) {
            Some(_) => Err(error(
                expression.span,
                format!("an operand of 'asm' must be a scalar, not {}", self.describe(value.ty)),
            )),
            None => Ok(value),
        }
    }

    /// The call takes the address of a temporary for each output, then the old values of those that are read, and then the
    /// inputs.
    #[inline(never)]
    pub(super) fn assembly(&mut self, syntax: &'a Assembly<'a>, out: &mut Vec<Statement>) -> Checked {
        let (span, mut operands, mut old_values, mut copies, mut outputs) =
            (syntax.span, vec![], vec![], vec![], vec![]);
        if self.is_host_pass() && !string_bytes(syntax.text)?.is_empty() {
            return Err(unsupported(span, "assembly language in host code"));
        }
        for (constraint, expression) in &syntax.outputs {
            let target = self.assembly_operand(expression)?;
            self.writable(target, expression.span)?;
            if constraint.contains('+') {
                if self.c.program[target.id].has_effects() {
                    return Err(unsupported(
                        expression.span,
                        "an operand of 'asm' that is read, written and has side effects",
                    ));
                }
                old_values.push(self.read(target)?.id);
                self.use_again(target.id);
            }
            let temporary = self.temporary_variable(self.name_at("", span), target.ty.plain(), None, out)?;
            let place = self.c.variable(temporary.variable, span);
            operands.push(self.c.address_of(place, span));
            let result = self.use_object(temporary, span)?;
            copies.push(Statement::Expression(self.assign(target, Operand::Value(result), span)?.id));
            let lowered = self.c.type_of(place);
            outputs.push((constraint.to_string(), self.c.types().lane_type(lowered), self.c.types().align(lowered)));
        }
        operands.extend(old_values);
        for (_, expression) in &syntax.inputs {
            let input = self.assembly_operand(expression).and_then(|value| self.read(value))?;
            self.lower_complete(input.ty, expression.span)?;
            operands.push(input.id);
        }
        let inputs: Vec<String> = syntax.inputs.iter().map(|(constraint, _)| constraint.to_string()).collect();
        let (text, emit) = (String::from_utf8_lossy(&string_bytes(syntax.text)?).into_owned(), self.toolkit.assembly);
        let lower = move |builder: &mut Builder, operands: &[ir::Value]| {
            let (addresses, rest) = operands.split_at(outputs.len());
            let mut rest = rest.iter().copied();
            let mut old_value = |constraint: &str| constraint.contains('+').then(|| rest.next()).flatten();
            let described: Vec<_> =
                outputs.iter().map(|(constraint, ty, _)| (&**constraint, *ty, old_value(constraint))).collect();
            let inputs: Vec<_> = inputs.iter().map(String::as_str).zip(rest).collect();
            for ((value, &address), &(_, ty, align)) in
                emit(builder, &text, &described, &inputs).into_iter().zip(addresses).zip(&outputs)
            {
                let stored = if ty == ir::Type::Bool { builder.resize(value, ir::Type::I8, false) } else { value };
                builder.store(address, &[stored], MemoryAccess { align, volatile: false });
            }
            Values::new()
        };
        let call = self.c.add(ExprKind::call(Callee::Emitted(Rc::new(lower)), operands), TypeId::VOID, span);
        out.push(Statement::Expression(self.end_expression(call)));
        out.extend(copies);
        Ok(())
    }
}
