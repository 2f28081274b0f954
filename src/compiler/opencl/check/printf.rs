//! Calls of `printf`. The host does the formatting, so each string must be known when the program is compiled.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Checker;
use crate::builtins::Element;
use crate::ir::{AddressSpace, Printf, PrintfArgument};
use crate::opencl::tree::{Callee, ExprId, ExprKind, VariableId};
use crate::opencl::types::TypeId;
use crate::source::Span;

/// A call with strings such as `c ? "a" : "b"` is copied for each choice. This limits the copies.
const MAX_COPIES: u32 = 16;

const UNKNOWN_STRING: Callee = Callee::Opaque("printf of a string that is chosen at run time");

/// Supports `constant char *s = "text"; printf(s)`. Holds the variables that are initialised with a string, and the
/// calls that assume that such a variable never changes.
#[derive(Default)]
pub(super) struct Strings {
    initial: FxHashMap<VariableId, Vec<u8>>,
    assumed: Vec<(ExprId, VariableId)>,
}

impl Checker<'_> {
    /// `copies` is the number of calls that the one in the source has become.
    pub(super) fn printf(&mut self, arguments: Vec<ExprId>, copies: u32, span: Span) -> ExprId {
        if arguments.iter().any(|&argument| self.is_error(argument)) {
            return self.error_expression(span);
        }
        if !arguments.first().is_some_and(|&format| self.is_text(format)) {
            return self.invalid(span, "the first argument of printf must be a string literal");
        }
        if let Some(call) = self.printf_of_either(&arguments, copies, span) {
            return call;
        }
        let (mut described, mut operands) = (Vec::new(), Vec::new());
        let mut assumed = Vec::new();
        let mut format = self.text_of(arguments[0], &mut assumed);
        for &argument in &arguments[1..] {
            let value = match self.types().numeric(self.type_of(argument)) {
                Some((Element::Half, 1)) => self.convert(argument, Element::Float),
                Some(_) => self.promote(argument),
                None if self.is_text(argument) => {
                    let text = self.text_of(argument, &mut assumed);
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
            Some(format) => Callee::Printf(Arc::new(Printf { format, arguments: described, is_fatal: false })),
            None => UNKNOWN_STRING,
        };
        let call = self.add(ExprKind::call(callee, operands), TypeId::INT, span);
        self.strings.assumed.extend(assumed.into_iter().map(|variable| (call, variable)));
        call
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
        // An operand with effects is evaluated once, before the choice.
        let has_effects = |&(at, &argument): &(usize, &ExprId)| at != position && self.program[argument].has_effects();
        let bound: Vec<_> = arguments.iter().enumerate().filter(has_effects).collect();
        let mut own = arguments.to_vec();
        for &(at, &argument) in &bound {
            own[at] = self.add(ExprKind::Bound(argument), self.type_of(argument), span);
        }
        let [a, b] = [a, b].map(|text| {
            own[position] = text;
            self.printf(own.clone(), 2 * copies, span)
        });
        let choice = self.conditional(condition, Some(a), b, span);
        Some(
            bound
                .into_iter()
                .rfold(choice, |body, (_, &value)| self.add(ExprKind::Let(value, body), TypeId::INT, span)),
        )
    }

    /// If a pointer variable is initialised with a string, records that string.
    pub(super) fn remember_string(&mut self, variable: VariableId, value: ExprId) {
        let text = self.is_text(value).then(|| self.constant_string(value)).flatten();
        self.strings.initial.extend(text.map(|text| (variable, text)));
    }

    /// The string that a pointer points to. If that is a variable's initial value, adds the variable to `assumed`.
    fn text_of(&self, pointer: ExprId, assumed: &mut Vec<VariableId>) -> Option<Vec<u8>> {
        if let ExprKind::Load(place) = self.program[pointer].kind
            && let ExprKind::Variable(variable) = self.program[place].kind
            && let Some(text) = self.strings.initial.get(&variable)
        {
            assumed.push(variable);
            return Some(text.clone());
        }
        self.constant_string(pointer)
    }

    /// Once the whole program is checked, marks as not runnable each call whose string variable may have changed.
    pub(super) fn confirm_strings(&mut self) {
        for &(call, variable) in &self.strings.assumed {
            if self.program[variable].non_read_uses != 0
                && let ExprKind::Call(callee, _) = &mut self.program[call].kind
            {
                *callee = UNKNOWN_STRING.into();
            }
        }
    }

    fn is_text(&self, value: ExprId) -> bool {
        let pointee = self.types().pointee(self.type_of(value));
        pointee.is_some_and(|pointee| {
            pointee.space() == AddressSpace::Constant && self.types().same(pointee.ty, TypeId::CHAR)
        })
    }
}
