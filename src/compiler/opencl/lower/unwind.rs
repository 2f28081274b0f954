//! C++'s exceptions, as plain control flow. A function that may throw has one more result, which says whether it did.
//!
//! ```text
//! try { f(); }            scope end {
//! catch (...) { g(); }      scope handler { if (f()) break handler; break end; }
//!                           g();
//!                         }
//! ```

use super::function::Lowering;
use crate::ir::{Jump, Label, Op, Values};
use crate::opencl::tree::Statement;

/// The two scopes around code that has a handler, and the handler outside them.
struct Guard {
    end: Label,
    handler: Label,
    outer: Option<Label>,
}

impl Lowering<'_, '_> {
    pub fn return_normally(&mut self, mut values: Values) {
        values.extend(self.may_throw.then(|| self.builder.bool(false)));
        self.builder.exit(Jump::Return, &values);
    }

    pub fn unwind(&mut self) {
        if let Some(handler) = self.handler {
            return self.builder.exit(Jump::Break(handler), &[]);
        }
        if !self.may_throw {
            self.builder.emit(Op::Opaque("an exception that leaves a destructor".into()), &[], &[]);
            return self.builder.exit(Jump::Unreachable, &[]);
        }
        let types = self.builder.function.results.clone();
        let mut values: Values = types.into_iter().map(|ty| self.builder.constant(ty, 0)).collect();
        values.pop();
        values.push(self.builder.bool(true));
        self.builder.exit(Jump::Return, &values);
    }

    #[inline(never)]
    pub fn lower_try(&mut self, [body, handler]: &[Statement; 2]) {
        let guard = self.begin_guard();
        self.statement(body);
        self.begin_handler(&guard);
        self.statement(handler);
        self.end_scope(guard.end, self.builder.span);
    }

    /// Statements among which some are [`Statement::OnThrow`].
    #[inline(never)]
    pub fn guarded(&mut self, statements: &[Statement]) {
        let mut open = Vec::new();
        for statement in statements {
            match *statement {
                Statement::OnThrow(cleanup) => open.push((self.begin_guard(), cleanup)),
                _ => self.statement(statement),
            }
        }
        for (guard, cleanup) in open.into_iter().rev() {
            self.begin_handler(&guard);
            self.value(cleanup);
            self.unwind();
            self.end_scope(guard.end, self.builder.span);
        }
    }

    fn begin_guard(&mut self) -> Guard {
        let [end, handler] = [(); 2].map(|()| {
            self.builder.begin_block();
            self.builder.function.new_label()
        });
        Guard { end, handler, outer: self.handler.replace(handler) }
    }

    fn begin_handler(&mut self, guard: &Guard) {
        self.builder.exit(Jump::Break(guard.end), &[]);
        self.end_scope(guard.handler, self.builder.span);
        self.handler = guard.outer;
    }
}
