//! Calls of the program's functions and of built-ins.

use super::overload::Overload;
use super::{Checker, Meaning, Name, Purpose};
use crate::diagnostic::Diagnostic;
use crate::opencl::tree::{Callee, ExprId, ExprKind, FunctionId};
use crate::source::Span;

impl Checker<'_> {
    /// `span` is that of the whole call.
    pub fn call(&mut self, name: Name, mut arguments: Vec<ExprId>, span: Span) -> ExprId {
        arguments.iter_mut().for_each(|argument| *argument = self.rvalue(*argument));
        let text = self.text(name.symbol);
        let own: Vec<Overload> = match self.scopes.meaning(name.symbol) {
            Some(Meaning::Function) => self.functions[&name.symbol].iter().map(|&id| self.overload_of(id)).collect(),
            Some(Meaning::Undeclared) => return self.error_expression(span),
            Some(_) => return self.call_of_object(name),
            None => Vec::new(),
        };
        if let [only @ Overload { callee: Callee::Function(id), .. }] = &own[..]
            && !self.program[*id].is_overloadable
            && (self.is_viable(only, &arguments) || self.builtins_named(name.symbol).is_empty())
        {
            return self.call_function(*id, only, name, arguments, span);
        }
        let builtins = self.builtins_named(name.symbol);
        if own.is_empty() && builtins.is_empty() {
            return match text {
                "printf" => self.printf(arguments, 1, span),
                _ => self.intrinsic(text, arguments, span).unwrap_or_else(|| self.undeclared(name, true)),
            };
        }
        if arguments.iter().any(|&argument| self.is_error(argument)) {
            return self.error_expression(span);
        }
        let overloads = own.iter().chain(builtins.iter());
        let resolved = self
            .resolve(overloads.clone(), &arguments)
            .or_else(|tied| self.resolve_as_floats(name, overloads, &mut arguments).ok_or(tied));
        match resolved {
            Ok(chosen @ Overload { callee: Callee::Function(id), .. }) => {
                self.call_function(*id, chosen, name, arguments, span)
            }
            Ok(chosen) if matches!(text, "to_global" | "to_local" | "to_private") => {
                self.address_space_conversion(chosen, arguments, span)
            }
            Ok(chosen) => self.apply(chosen, arguments, span),
            Err(tied) => self.reject(self.unresolved(text, name.span, &arguments, &own, &tied)),
        }
    }

    #[cold]
    fn call_of_object(&mut self, name: Name) -> ExprId {
        let (text, declared) = (self.text(name.symbol), self.scopes.find(name.symbol).map(|binding| binding.name.span));
        let mut error = Diagnostic::error(name.span, format!("called object '{text}' is not a function"));
        error
            .notes
            .extend(declared.filter(|span| !span.is_none()).map(|span| (span, format!("'{text}' is declared here"))));
        if !self.builtins_named(name.symbol).is_empty() {
            error = error.with_hint("that declaration hides the built-in function; give it another name");
        }
        self.reject(error)
    }

    fn call_function(
        &mut self,
        id: FunctionId,
        overload: &Overload,
        name: Name,
        arguments: Vec<ExprId>,
        span: Span,
    ) -> ExprId {
        let (function, expected) = (&self.program[id], overload.parameters.len());
        if expected != arguments.len() {
            let (amount, count) = (if arguments.len() < expected { "few" } else { "many" }, arguments.len());
            let message = format!("too {amount} arguments to '{}': expected {expected}, have {count}", function.name);
            let note = format!("'{}' is declared here", function.name);
            return self.reject(Diagnostic::error(name.span, message).with_note(function.span, note));
        }
        if !self.types().is_complete(overload.result) && !self.types().is_void(overload.result) {
            return self
                .invalid(span, format!("the result has incomplete type {}", self.types().describe(overload.result)));
        }
        if function.body.is_none() {
            self.match_builtin(id, overload, name);
        }
        self.apply(overload, arguments, span)
    }

    /// If a function's prototype is that of a built-in, records the built-in, to be called if there is no definition.
    fn match_builtin(&mut self, id: FunctionId, own: &Overload, name: Name) {
        let (builtins, types) = (self.builtins_named(name.symbol), &self.program.types);
        let same = builtins
            .iter()
            .find(|it| types.all_same(&it.parameters, &own.parameters) && types.same(it.result, own.result));
        if let Some(Overload { callee: Callee::Builtin(signature), .. }) = same {
            self.program.functions[id.0 as usize].builtin = Some(signature.clone());
        }
    }

    pub(super) fn apply(&mut self, overload: &Overload, mut arguments: Vec<ExprId>, span: Span) -> ExprId {
        for (argument, &ty) in arguments.iter_mut().zip(&overload.parameters) {
            *argument = self.coerce(*argument, ty, Purpose::Pass);
        }
        self.add(ExprKind::call(overload.callee.clone(), arguments), overload.result, span)
    }

    /// `to_global`, `to_local` and `to_private`, whose result points to the same type as their argument.
    fn address_space_conversion(&mut self, overload: &Overload, arguments: Vec<ExprId>, span: Span) -> ExprId {
        let pointees = self.types().pointee(self.type_of(arguments[0])).zip(self.types().pointee(overload.result));
        let call = self.apply(overload, arguments, span);
        let Some((pointee, untyped)) = pointees else { return call };
        let ty = self.program.types.pointer_to(pointee.in_space(untyped.space()));
        self.retype(call, ty)
    }
}
