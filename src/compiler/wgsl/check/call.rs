//! Calls: what is being called, and the rules for the user's own functions.

use super::Checker;
use super::aliasing::Root;
use super::names::{Generator, Global, Meaning};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::builtin::Builtin;
use crate::wgsl::syntax::{self, Expr, Path};
use crate::wgsl::tree::{ExprId, ExprKind, FunctionId};
use crate::wgsl::types::{Count, Type, TypeId, View};
use crate::wgsl::words::Feature;

impl<'a> Checker<'a> {
    #[inline(never)]
    pub(super) fn call_for_value(
        &mut self,
        path: &'a Path<'a>,
        arguments: &'a [Expr<'a>],
        span: Span,
    ) -> Option<ExprId> {
        let call = self.call(path, arguments, span)?;
        match self.type_of(call) {
            TypeId::VOID => self.fail(span, &format!("'{}' has no result", path.name.text)),
            TypeId::ERROR => None,
            _ => Some(call),
        }
    }

    pub(super) fn call_statement(&mut self, expr: &'a Expr<'a>) -> Option<ExprId> {
        let syntax::ExprKind::Call(path, arguments) = &expr.kind else { return None };
        let call = self.call(path, arguments, expr.span)?;
        let must_use = match self.module[call].kind {
            _ if self.type_of(call) == TypeId::VOID => false,
            ExprKind::Call(function, _) => self.effects[function.0 as usize].must_use,
            ExprKind::Builtin(builtin, _) => !Builtin::is_atomic(builtin),
            _ => true,
        };
        if must_use {
            let message = format!("the result of '{}' must be used", path.name.text);
            return self.fail_with_hint(expr.span, &message, "to ignore it, write `_ = …`");
        }
        Some(call)
    }

    fn call(&mut self, path: &'a Path<'a>, arguments: &'a [Expr<'a>], span: Span) -> Option<ExprId> {
        let meaning = self.meaning(path);
        let mut values = Vec::new();
        for argument in arguments {
            values.extend(self.value(argument));
        }
        self.apply(path, meaning?, (values.len() == arguments.len()).then_some(values)?, span)
    }

    #[inline(never)]
    fn apply(&mut self, path: &'a Path<'a>, meaning: Meaning, arguments: Vec<ExprId>, span: Span) -> Option<ExprId> {
        let ty = match meaning {
            Meaning::Global(Global::Function(function)) => return self.user_call(function, arguments, span),
            Meaning::Builtin(builtin) => return self.builtin_call(builtin, path, arguments, span),
            Meaning::Global(Global::Type(ty)) => ty,
            Meaning::Generator(generator @ (Generator::Vector(_) | Generator::Matrix(..) | Generator::Array))
                if path.template.is_empty() =>
            {
                self.infer(generator, &arguments, span)?
            }
            Meaning::Generator(generator) => self.generate(generator, path)?,
            other => return self.misused(path, other, "a function"),
        };
        self.construct(ty, arguments, span)
    }

    fn user_call(&mut self, id: FunctionId, mut arguments: Vec<ExprId>, span: Span) -> Option<ExprId> {
        let (function, effects) = (&self.module[id], &self.effects[id.0 as usize]);
        let (name, count) = (function.name.clone(), function.parameters.len());
        let fault = match count {
            _ if effects.is_entry_point => Some(format!("'{name}' is an entry point, so it cannot be called")),
            _ if count == arguments.len() => None,
            1 => Some(format!("'{name}' takes 1 argument, not {}", arguments.len())),
            _ => Some(format!("'{name}' takes {count} arguments, not {}", arguments.len())),
        };
        if let Some(fault) = fault {
            return self.report.fail(Diagnostic::error(span, fault).with_note(function.span, "it is declared here"));
        }
        for (own, callees) in self.body.effects.barred.iter_mut().zip(effects.barred) {
            *own = own.or(callees);
        }
        self.body.function.callees.push(id);
        for (index, argument) in arguments.iter_mut().enumerate() {
            let parameter = &self.module[id].locals[index];
            let (ty, what) = (parameter.ty, format!("parameter '{}' of '{name}'", parameter.name));
            *argument = match self.buffer_pointer(*argument, ty, self.effects[id.0 as usize].viewed_bytes[index]) {
                Some(converted) => converted?,
                None => self.coerce(*argument, ty, &what)?,
            };
            if let ExprKind::AddressOf(place) = self.module[*argument].kind
                && matches!(self.module[place].kind, ExprKind::Member(..) | ExprKind::Index(..))
            {
                self.uses(Feature::UnrestrictedPointerParameters, self.span_of(*argument));
            }
        }
        self.check_aliasing(id, &arguments);
        self.add(ExprKind::Call(id, arguments), self.module[id].result, span)
    }

    /// A pointer to a buffer may be passed as one to a smaller or unsized buffer. `None` if this is no such case.
    fn buffer_pointer(&mut self, argument: ExprId, to: TypeId, viewed_bytes: i128) -> Option<Option<ExprId>> {
        let (from, wanted) = (self.module.types.view(self.type_of(argument))?, self.module.types.view(to)?);
        let (Type::Buffer(has), Type::Buffer(needs)) = (self.get(from.store), self.get(wanted.store)) else {
            return None;
        };
        let fits = match (has, needs) {
            (Count::Fixed(has), Count::Fixed(needs)) => has >= needs,
            _ => has == needs || needs == Count::Runtime,
        };
        if !fits || (View { store: wanted.store, ..from }) != wanted {
            return None;
        }
        let span = self.span_of(argument);
        self.note_view(argument, viewed_bytes);
        Some(match has {
            Count::Fixed(has) if viewed_bytes > has.into() => {
                self.fail(span, &format!("the function views {} bytes, and this buffer has {has}", viewed_bytes as u64))
            }
            _ => self.add(ExprKind::Convert(argument), to, span),
        })
    }

    /// Notes that the buffer behind `pointer` needs `bytes`, for the caller that passes it to check.
    pub(super) fn note_view(&mut self, pointer: ExprId, bytes: i128) {
        if let Some(Root::Parameter(index)) = self.root(pointer) {
            let needed = &mut self.body.effects.viewed_bytes[index as usize];
            *needed = bytes.max(*needed);
        }
    }
}
