//! What each name means, and the names that need no declaration.

use super::{Checker, Fact, Name, TagKind};
use crate::diagnostic::Diagnostic;
use crate::opencl::predeclared::{Predeclared, predeclared_names};
use crate::opencl::tree::{ExprId, ExprKind, VariableId};
use crate::opencl::types::{Alias, Qualified, TypeId, TypeKind};
use crate::preprocess::Symbol;
use crate::source::Span;
use crate::survey::Reach;

/// The depth of the file's scope. Predeclared names are at depth 0, so that a program may declare them again.
const FILE_SCOPE: usize = 1;

#[derive(Clone, Copy)]
pub enum Meaning {
    Variable(VariableId),
    /// One or more functions.
    Function,
    Typedef(Qualified),
    Enumerator(TypeId, u64),
    /// Has been reported as undeclared.
    Undeclared,
    /// A struct, union or enumeration tag. Tags have a name space of their own (C99 6.2.3).
    Tag(TagKind, TypeId),
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub name: Name,
    pub meaning: Meaning,
    depth: usize,
    /// The binding that this one hides.
    hidden: Option<u32>,
}

pub struct Scopes {
    /// The bindings of all open scopes, outermost first.
    bindings: Vec<Binding>,
    /// For each symbol, its innermost binding as an ordinary name and as a tag.
    innermost: Vec<[Option<u32>; 2]>,
    depth: usize,
    /// Present in a survey.
    pub log: Option<Vec<(Name, Fact)>>,
}

impl Binding {
    pub fn is_outside_functions(&self) -> bool {
        self.depth <= FILE_SCOPE
    }

    fn name_space(&self) -> usize {
        usize::from(matches!(self.meaning, Meaning::Tag(..)))
    }
}

impl Scopes {
    pub(super) fn new(symbol_count: usize) -> Self {
        Self { bindings: Vec::new(), innermost: vec![[None; 2]; symbol_count], depth: 0, log: None }
    }

    pub fn enter(&mut self) {
        self.depth += 1;
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
        while let Some(binding) = self.bindings.pop_if(|binding| binding.depth > self.depth) {
            self.innermost[binding.name.symbol.index()][binding.name_space()] = binding.hidden;
        }
    }

    /// Whether the innermost scope is that of a function's parameters and outermost block.
    pub fn is_function_scope(&self) -> bool {
        self.depth == FILE_SCOPE + 1
    }

    pub fn note(&mut self, name: Name, fact: Fact) {
        if let Some(log) = &mut self.log {
            log.push((name, fact));
        }
    }

    /// Notes what an ordinary name means here. One with no binding may be a built-in function.
    pub fn note_use(&mut self, name: Name) {
        if self.log.is_some() {
            match self.find(name.symbol) {
                Some(Binding { meaning: Meaning::Undeclared, .. }) => {}
                found => self.note(name, Fact::Uses(found.map_or(Span::NONE, |binding| binding.name.span))),
            }
        }
    }

    pub fn bind(&mut self, name: Name, meaning: Meaning) {
        self.note(name, Fact::Binds(meaning, if self.depth > FILE_SCOPE { Reach::Local } else { Reach::Global }));
        let binding = Binding { name, meaning, depth: self.depth, hidden: None };
        let hidden = self.innermost[name.symbol.index()][binding.name_space()].replace(self.bindings.len() as u32);
        self.bindings.push(Binding { hidden, ..binding });
    }

    pub fn find(&self, symbol: Symbol) -> Option<&Binding> {
        Some(&self.bindings[self.innermost[symbol.index()][0]? as usize])
    }

    pub fn find_tag(&self, symbol: Symbol) -> Option<&Binding> {
        Some(&self.bindings[self.innermost[symbol.index()][1]? as usize])
    }

    pub fn meaning(&self, symbol: Symbol) -> Option<Meaning> {
        self.find(symbol).map(|binding| binding.meaning)
    }

    pub fn is_in_this_scope(&self, binding: &Binding) -> bool {
        binding.depth == self.depth
    }

    /// The declaration of an ordinary name in the current scope, which a new declaration must not contradict.
    pub fn find_here(&self, symbol: Symbol) -> Option<Binding> {
        let binding = self.find(symbol).filter(|binding| !matches!(binding.meaning, Meaning::Undeclared));
        binding.filter(|binding| self.is_in_this_scope(binding)).copied()
    }

    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }
}

impl Checker<'_> {
    /// Declares the language's own types and constants, and opens the file's scope.
    pub(super) fn predeclare(&mut self) {
        for (symbol, predeclared) in predeclared_names(self.symbols, &self.dialect) {
            let meaning = match predeclared {
                Predeclared::Type(element, lanes) => Meaning::Typedef(self.numeric_type(element, lanes).into()),
                Predeclared::Typedef(name, element) => self.predeclared_typedef(name, TypeKind::Basic(element)),
                Predeclared::Atomic(name, element) => self.predeclared_typedef(name, TypeKind::Atomic(element)),
                Predeclared::Enumerator(value) => Meaning::Enumerator(TypeId::INT, value.into()),
            };
            self.scopes.bind(Name { symbol, span: Span::NONE }, meaning);
        }
        self.scopes.enter();
    }

    fn predeclared_typedef(&mut self, name: &'static str, kind: TypeKind) -> Meaning {
        let ty = self.program.types.intern(kind);
        Meaning::Typedef(self.program.types.alias(ty, Alias::Typedef(name), None).into())
    }

    /// Binds a name, and reports a redefinition if the current scope already has it.
    pub fn bind_new(&mut self, name: Name, meaning: Meaning) {
        if let Some(previous) = self.scopes.find_here(name.symbol) {
            self.report_redefinition(name, previous.name.span, "");
        }
        self.scopes.bind(name, meaning);
    }

    pub(super) fn report_redefinition(&mut self, name: Name, previous: Span, how: &str) {
        let error = Diagnostic::error(name.span, format!("redefinition of '{}'{how}", self.text(name.symbol)));
        self.report(error.with_note(previous, "previous definition is here"));
    }

    /// A name in an expression, other than that of a function being called.
    pub fn identifier(&mut self, name: Name) -> ExprId {
        let text = self.text(name.symbol);
        self.scopes.note_use(name);
        match self.scopes.meaning(name.symbol) {
            Some(Meaning::Variable(id)) => self.variable(id, name.span),
            Some(Meaning::Enumerator(ty, bits)) => self.constant(ty, bits, name.span),
            Some(Meaning::Typedef(_) | Meaning::Tag(..)) => {
                self.invalid(name.span, format!("unexpected type name '{text}': expected expression"))
            }
            Some(Meaning::Function) => self.uncalled_function(name),
            None if !self.builtins_named(name.symbol).is_empty() => self.uncalled_function(name),
            None => self.undeclared(name, false),
            Some(Meaning::Undeclared) => self.error_expression(name.span),
        }
    }

    fn uncalled_function(&mut self, name: Name) -> ExprId {
        let text = self.text(name.symbol);
        let error =
            Diagnostic::error(name.span, format!("'{text}' is a function, and OpenCL C has no function pointers"));
        self.reject(error.with_hint(format!("call it, as in '{text}(...)', or declare a variable of this name")))
    }

    pub(super) fn variable(&mut self, id: VariableId, span: Span) -> ExprId {
        self.program.variables[id.0 as usize].non_read_uses += 1;
        self.add(ExprKind::Variable(id), self.program[id].ty, span)
    }
}
