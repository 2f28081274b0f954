//! The chain of instantiation, which an error in a template shows.

use std::rc::Rc;

use super::{Checked, ClassId, Cxx, InstanceId};
use crate::diagnostic::Diagnostic;
use crate::opencl::cxx::limits::MAX_TEMPLATE_DEPTH;
use crate::opencl::cxx::syntax;
use crate::source::Span;

/// Why a function or class is being checked: a link in the chain of instantiation.
pub(super) struct Origin {
    pub subject: Subject,
    pub span: Span,
    depth: u32,
    pub outer: Option<Rc<Origin>>,
}

#[derive(Clone, Copy)]
pub(super) enum Subject {
    Function(InstanceId),
    Class(ClassId),
}

impl<'a> Cxx<'a> {
    /// One more link for the chain of instantiation.
    pub(super) fn origin(&mut self, subject: Subject, span: Span) -> Checked<Rc<Origin>> {
        let outer = self.frame.origin.clone();
        let depth = outer.as_ref().map_or(0, |outer| outer.depth) + 1;
        if depth > MAX_TEMPLATE_DEPTH {
            let message = format!("templates and calls nest too deeply: the limit is {MAX_TEMPLATE_DEPTH} levels");
            return Err(self.exceed(span, message));
        }
        Ok(Rc::new(Origin { subject, span, depth, outer }))
    }

    /// Adds a note for each template in a chain. Of a long one, only the ends are shown.
    #[cold]
    pub(super) fn add_chain(&self, diagnostic: &mut Diagnostic, origin: Option<Rc<Origin>>) {
        const SHOWN_AT_EACH_END: usize = 4;
        let links = std::iter::successors(origin.as_deref(), |link| link.outer.as_deref());
        let links: Vec<_> =
            links.filter(|link| self.is_instantiated(link.subject) && !self.is_toolkit(link.span)).collect();
        for (index, link) in links.iter().enumerate() {
            if index < SHOWN_AT_EACH_END || index + SHOWN_AT_EACH_END >= links.len() {
                let name = match link.subject {
                    Subject::Function(id) => self.function_name(id),
                    Subject::Class(id) => self.class_name(id),
                };
                let note = (link.span, format!("in the instantiation of '{name}', requested here"));
                // An error in a function whose type is deduced comes here again from its caller.
                if !diagnostic.notes.contains(&note) {
                    diagnostic.notes.push(note);
                }
            }
        }
    }

    fn is_instantiated(&self, subject: Subject) -> bool {
        match subject {
            Subject::Function(id) => {
                let is_implicit = matches!(self[id].declared.syntax.body, syntax::Body::Defaulted);
                is_implicit || self.is_in_template(self[id].bindings) || self.is_toolkit(self[id].name().span)
            }
            Subject::Class(id) => self[id].template.is_some(),
        }
    }
}
