//! Variables: which address spaces each may be in (OpenCL C 6.7), and its initial value.

use super::{Attribute, Checker, Init, Meaning, Name, StorageClass};
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::ir::AddressSpace;
use crate::opencl::tree::{ExprId, Initializer, Parameter, Statement, Storage, Variable, VariableId};
use crate::opencl::types::{Qualified, TypeId, TypeKind, space_name};
use crate::source::Span;

/// One declarator, with its specifiers applied.
pub struct Declaration<'a> {
    pub name: Option<Name>,
    /// The name's, or else the specifiers'.
    pub span: Span,
    /// For a function, this is its return type.
    pub ty: Qualified,
    /// Present for a function.
    pub parameters: Option<Vec<Parameter<'a>>>,
    pub class: Option<StorageClass>,
    pub is_inline: bool,
    pub is_kernel: bool,
    pub attributes: Vec<Attribute>,
}

impl Checker<'_> {
    pub fn declare_variable(&mut self, name: Name, declaration: &Declaration, has_initializer: bool) -> VariableId {
        let is_extern = declaration.class == Some(StorageClass::Extern);
        let mut ty = declaration.ty;
        if declaration.is_kernel || declaration.is_inline {
            self.error(name.span, "only a function can be 'kernel' or 'inline'");
        }
        if !is_extern && !self.is_storable(ty.ty, "variable", name.span) {
            ty.ty = TypeId::ERROR;
        }
        let is_static = self.flow.is_none() || declaration.class.is_some();
        let space = self.variable_space(ty, is_static, name.span);
        let storage = match space {
            _ if is_extern && !has_initializer => Storage::External,
            AddressSpace::Private => Storage::Automatic,
            _ => Storage::Static,
        };
        if !has_initializer && !is_extern {
            ty.ty = self.uninitialized_type(ty.in_space(space), name.span);
        }
        let mut variable = Variable::new(self.text(name.symbol), ty.in_space(space), storage, name.span);
        variable.align = Attribute::alignment(&declaration.attributes);
        variable.is_exported = is_extern || self.flow.is_none() && declaration.class.is_none();
        if (self.flow.is_none() || is_extern)
            && let Some(id) = self.redeclare_variable(name, &variable, has_initializer)
        {
            return id;
        }
        let id = self.program.add_variable(variable);
        self.bind_new(name, Meaning::Variable(id));
        if let Some(flow) = self.flow.as_mut().filter(|_| space == AddressSpace::Local) {
            flow.local_variables.push(id);
        }
        id
    }

    /// Merges a declaration with an earlier one of the same static variable.
    fn redeclare_variable(&mut self, name: Name, new: &Variable, has_initializer: bool) -> Option<VariableId> {
        let Some(Meaning::Variable(id)) = self.scopes.meaning(name.symbol) else { return None };
        let (types, old) = (&self.program.types, &mut self.program.variables[id.0 as usize]);
        let agrees = types.compatible(old.ty.ty, new.ty.ty) && old.ty.space() == new.ty.space();
        if !agrees || old.storage == Storage::Automatic || has_initializer && old.data.is_some() {
            return None;
        }
        self.scopes.note(name, super::Fact::Redeclares(old.span));
        if !types.is_complete(old.ty.ty) {
            old.ty = new.ty;
        }
        if new.storage == Storage::Static {
            (old.storage, old.span) = (Storage::Static, new.span);
        }
        old.align = old.align.max(new.align);
        Some(id)
    }

    fn variable_space(&mut self, ty: Qualified, is_static: bool, span: Span) -> AddressSpace {
        use AddressSpace::*;
        let (kind, has_globals) = (self.types().kind(ty.ty), self.dialect.has_global_variables);
        let is_sampler = kind == TypeKind::Basic(Element::Sampler);
        let default = match is_static {
            true if is_sampler && ty.qualifiers.is_const => Constant,
            true if has_globals => Global,
            _ => Private,
        };
        let space = ty.qualifiers.space.unwrap_or(default);
        let (name, in_kernel) =
            (space_name(space), self.flow.as_ref().is_some_and(|flow| self.program[flow.function].is_kernel));
        let (message, hint) = match (space, kind) {
            (_, TypeKind::Error) => return space,
            (_, TypeKind::Basic(Element::Image(..))) => {
                ("an image can only be a function's parameter".to_owned(), None)
            }
            (Global | Local | Constant, TypeKind::Basic(Element::Event)) => {
                ("an 'event_t' can only be a private variable".to_owned(), None)
            }
            (Global | Local, _) if is_sampler => ("a sampler must be 'const' or 'constant' here".to_owned(), None),
            (Constant, _) if is_static => return space,
            (Global, _) if is_static && has_globals => return space,
            _ if is_static => {
                let (place, spaces) = (
                    if self.flow.is_some() { "static" } else { "program scope" },
                    if has_globals { "global or constant" } else { "constant" },
                );
                let hint = match space {
                    Local => "declare local memory inside the kernel",
                    _ => "write 'constant' before its type; what kernels change belongs in a buffer argument",
                };
                (format!("{place} variable must reside in {spaces} address space"), Some(hint))
            }
            (Private, _) => return space,
            (Global | Generic, _) => (
                format!("function scope variable cannot be declared in the {name} address space"),
                Some("global memory comes from the host, as a pointer argument"),
            ),
            (Local, _) if !in_kernel => (
                "only a kernel can declare a __local variable".to_owned(),
                Some("declare it in the kernel, and pass a 'local' pointer"),
            ),
            _ if !in_kernel => (
                "only a kernel can declare a __constant variable".to_owned(),
                Some("write 'static constant' or 'const', or move it out of the function"),
            ),
            _ if self.scopes.is_function_scope() => return space,
            _ => (
                format!("a {name} variable can only be declared in the outermost scope of a kernel"),
                Some("move it to the top of the kernel"),
            ),
        };
        self.report(Diagnostic { hint: hint.map(str::to_owned), ..Diagnostic::error(span, message) });
        space
    }

    /// The type of a variable that is defined with no initialiser.
    fn uninitialized_type(&mut self, ty: Qualified, span: Span) -> TypeId {
        match self.types().kind(ty.ty) {
            TypeKind::Error => {}
            TypeKind::Array(_, None) => self.error(span, "an array needs a size or an initializer"),
            _ if ty.space() == AddressSpace::Constant => {
                self.error(span, "variable in constant address space must be initialized")
            }
            _ => return ty.ty,
        }
        TypeId::ERROR
    }

    /// Applies any initialiser. For an automatic variable, gives the statement that begins its lifetime.
    pub fn define_variable(&mut self, id: VariableId, init: Option<Init>) -> Option<Statement> {
        let initializer = init.map(|init| self.initialize_variable(id, &init));
        (self.program[id].storage == Storage::Automatic).then_some(Statement::Declare(id, initializer))
    }

    fn initialize_variable(&mut self, id: VariableId, init: &Init) -> Initializer {
        let Variable { ty, span, storage, .. } = self.program[id];
        if ty.space() == AddressSpace::Local {
            let error = Diagnostic::error(span, "'__local' variable cannot have an initializer");
            self.report(error.with_hint("assign to it, then call barrier(CLK_LOCAL_MEM_FENCE)"));
            return Initializer::default();
        }
        let (initializer, completed) = self.initializer(ty.ty, init);
        let is_fixed = ty.is_read_only() && !ty.qualifiers.is_volatile;
        let is_table = matches!(self.types().kind(completed), TypeKind::Array(..)) && !ty.qualifiers.is_volatile;
        let data = match (storage, is_table) {
            (Storage::Automatic, false) => None,
            (Storage::Automatic, true) => self.data(&initializer).ok().filter(|data| data.pointers.is_empty()),
            _ => self.data(&initializer).map_err(|value| self.report_not_constant(value)).ok(),
        };
        let value = match initializer.values[..] {
            [(_, only)] if is_fixed && self.types().lanes(completed).is_some_and(|lanes| lanes.count == 1) => {
                self.evaluate(only)
            }
            _ => None,
        };
        if let ([(_, only)], Storage::Automatic) = (&initializer.values[..], storage) {
            self.remember_string(id, *only);
        }
        let variable = &mut self.program.variables[id.0 as usize];
        (variable.ty.ty, variable.data, variable.value) = (completed, data.map(Box::new), value.map(|lanes| lanes[0]));
        initializer
    }

    fn report_not_constant(&mut self, value: ExprId) {
        if !self.is_error(value) {
            self.error(self.span(value), "initializer element is not a compile-time constant");
        }
    }

    /// `(type){…}`.
    pub fn compound_literal(&mut self, ty: Qualified, init: &Init, span: Span) -> ExprId {
        if !self.is_storable(ty.ty, "compound literal", span) {
            return self.error_expression(span);
        }
        if self.flow.is_some() {
            let (initializer, completed) = self.initializer(ty.ty, init);
            return self.temporary(ty.with_type(completed), initializer, span);
        }
        let space =
            ty.qualifiers.space.filter(|&space| space == AddressSpace::Global).unwrap_or(AddressSpace::Constant);
        let id = self.program.add_variable(Variable::new("", ty.in_space(space), Storage::Static, span));
        self.initialize_variable(id, init);
        self.variable(id, span)
    }
}
