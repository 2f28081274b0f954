//! Notes where the user's statements begin and what blocks declare, if the debugger has asked. `debug_info` makes its
//! table of these.

use super::{Cxx, Entity, InstanceId, Object, ScopeId, ScopeKind};
use crate::opencl::cxx::syntax::{Declaration, Initializer, Name, Statement as Syntax};
use crate::opencl::tree::Statement;
use crate::source::Span;

/// In the order in which they were checked.
#[derive(Default)]
pub(super) struct Marks<'a> {
    pub events: Vec<Event<'a>>,
    statement_count: u32,
}

pub(super) enum Event<'a> {
    Bound(ScopeId, Name<'a>, Entity<'a>),
    This(ScopeId, Object),
    Statement { scope: ScopeId, instance: InstanceId, span: Span, is_end: bool },
}

/// The part of a statement that is shown while the debugger stops before it, if it stops there.
fn head(statement: &Syntax) -> Option<Span> {
    match statement {
        Syntax::Expression(expression) => Some(expression.span),
        Syntax::Declarations(declarations) => {
            let spans = declarations.iter().filter_map(|declaration| {
                let (Declaration::Variable(variable) | Declaration::Bindings(variable, _)) = declaration else {
                    return None;
                };
                let value = match &variable.initializer {
                    Some(Initializer::Copy(value)) => Some(value),
                    Some(Initializer::Direct(values)) => values.last(),
                    None => None,
                };
                Some(variable.ty.span.to(value.map_or(variable.path.last.name.span, |value| value.span)))
            });
            spans.reduce(Span::to)
        }
        Syntax::If(branches, _) => branches.first().filter(|it| !it.is_constexpr).map(|branch| branch.span),
        Syntax::Loop(source) => source.tests_first.then_some(source.span),
        Syntax::RangeFor(source) => Some(source.span),
        Syntax::Switch(source) => Some(source.span),
        Syntax::Assembly(source) => Some(source.span),
        Syntax::Goto(name) => Some(name.span),
        Syntax::Break(span) | Syntax::Continue(span) | Syntax::Return(_, span) => Some(*span),
        Syntax::Block(_) | Syntax::Case(..) | Syntax::Label(_) | Syntax::Try(..) | Syntax::Broken(_) => None,
    }
}

impl<'a> Cxx<'a> {
    /// Whether the debugger wants to know of this code, which it does if the user wrote it for the device.
    fn marks_at(&self, span: Span) -> bool {
        self.marks.is_some() && self.will_run() && !span.is_none() && !self.is_toolkit(span)
    }

    /// What tells the debugger that the statement at `span` begins, or that its function ends.
    pub(super) fn mark(&mut self, span: Span, is_end: bool) -> Option<Statement> {
        if !self.marks_at(span) {
            return None;
        }
        let (marks, instance) = (self.marks.as_mut()?, self.frame.instance?);
        marks.events.push(Event::Statement { scope: self.scope, instance, span, is_end });
        marks.statement_count += 1;
        Some(Statement::Mark(marks.statement_count - 1))
    }

    #[inline(never)]
    pub(super) fn mark_statement(&mut self, statement: &Syntax) -> Option<Statement> {
        self.marks.as_ref().and_then(|_| head(statement)).and_then(|span| self.mark(span, false))
    }

    pub(super) fn mark_binding(&mut self, scope: ScopeId, name: Name<'a>, entity: &Entity<'a>) {
        if self.marks_at(name.span) && self[scope].kind == ScopeKind::Block {
            self.marks.iter_mut().for_each(|marks| marks.events.push(Event::Bound(scope, name, entity.clone())));
        }
    }

    /// The current function has got its `this`.
    pub(super) fn mark_this(&mut self, this: Object) {
        if self.marks_at(self.c.program[this.variable].span) {
            self.marks.iter_mut().for_each(|marks| marks.events.push(Event::This(self.scope, this)));
        }
    }
}
