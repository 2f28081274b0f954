//! Calls of `printf`. The host does the formatting, so each string must be known when the program is compiled.

use std::sync::Arc;

use super::Checker;
use crate::compiler::builtins::Element;
use crate::compiler::ir::{AddressSpace, Printf, PrintfArgument};
use crate::compiler::opencl::tree::{Callee, ExprId, ExprKind};
use crate::compiler::opencl::types::TypeId;
use crate::compiler::source::Span;

/// The most calls that one with conditional strings becomes.
const MAX_COPIES: u32 = 16;

impl Checker<'_> {
    /// `copies` is the number of calls that the one in the source has become.
    pub(super) fn printf(&mut self, arguments: Vec<ExprId>, copies: u32, span: Span) -> ExprId {
        if arguments.iter().any(|&argument| self.is_poison(argument)) {
            return self.poison(span);
        }
        if !arguments.first().is_some_and(|&format| self.is_text(format)) {
            return self.invalid(span, "the first argument of printf must be a string literal");
        }
        if let Some(call) = self.printf_of_either(&arguments, copies, span) {
            return call;
        }
        let (mut described, mut operands) = (Vec::new(), Vec::new());
        let mut format = self.constant_string(arguments[0]);
        for &argument in &arguments[1..] {
            let value = match self.types().numeric(self.type_of(argument)) {
                Some((Element::Half, 1)) => self.convert(argument, Element::Float),
                Some(_) => self.promote(argument),
                None if self.is_text(argument) => {
                    let text = self.constant_string(argument);
                    format = format.filter(|_| text.is_some());
                    described.extend(text.map(PrintfArgument::Text));
                    continue;
                }
                None if self.types().pointee(self.type_of(argument)).is_some() => self.pointer_to_integer(argument),
                None => {
                    return self
                        .invalid(self.span(argument), format!("printf cannot print {}", self.describe(argument)));
                }
            };
            let lanes = self.types().lanes(self.type_of(value));
            described.extend(lanes.map(|lanes| PrintfArgument::Lanes { ty: lanes.ty, count: lanes.count as u8 }));
            operands.push(value);
        }
        let callee = match format {
            Some(format) => Callee::Printf(Arc::new(Printf { format, arguments: described })),
            None => Callee::Opaque("printf of a string that is chosen at run time"),
        };
        self.add(ExprKind::Call(callee, operands.into()), TypeId::INT, span)
    }

    /// Turns `printf("%s", c ? "a" : "b")` into a choice between two calls.
    fn printf_of_either(&mut self, arguments: &[ExprId], copies: u32, span: Span) -> Option<ExprId> {
        let choice = |(position, &argument): (usize, &ExprId)| match self.program[argument].kind {
            ExprKind::Conditional(operands) if self.is_text(argument) && copies < MAX_COPIES => {
                Some((position, operands))
            }
            _ => None,
        };
        let (position, [condition, a, b]) = arguments.iter().enumerate().find_map(choice)?;
        let [a, b] = [a, b].map(|text| {
            let mut own = arguments.to_vec();
            own[position] = text;
            self.printf(own, 2 * copies, span)
        });
        Some(self.conditional(condition, Some(a), b, span))
    }

    fn is_text(&self, value: ExprId) -> bool {
        let pointee = self.types().pointee(self.type_of(value));
        pointee.is_some_and(|pointee| {
            pointee.space() == AddressSpace::Constant && self.types().same(pointee.ty, TypeId::CHAR)
        })
    }
}
