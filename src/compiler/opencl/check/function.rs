//! Declaring and defining functions.

use super::{Attribute, AttributeKind, Checker, Declaration, Fact, Flow, Meaning, Name, StorageClass};
use crate::diagnostic::Diagnostic;
use crate::ir::{AddressSpace, InlineHint};
use crate::opencl::limits::MAX_OVERLOADS;
use crate::opencl::tree::{Body, Function, FunctionId, KernelAttributes, Parameter, Statement, Storage, Variable};
use crate::opencl::types::{Qualified, Qualifiers, TypeId, TypeKind};
use crate::source::Span;

impl<'a> Checker<'a> {
    /// `array_qualifiers` are those within the brackets of a parameter that is written as an array.
    pub fn parameter(&mut self, declaration: &Declaration, array_qualifiers: Qualifiers) -> Parameter<'a> {
        let (mut ty, span) = (declaration.ty, declaration.span);
        if declaration.class.is_some() || declaration.is_kernel {
            self.error(span, "a parameter cannot have a storage class");
        }
        if let TypeKind::Array(element, _) = self.types().kind(ty.ty) {
            ty = Qualified { ty: self.program.types.pointer_to(ty.with_type(element)), qualifiers: array_qualifiers };
        }
        if ty.space() != AddressSpace::Private && ty.ty != TypeId::ERROR {
            let hint = "an address space belongs to what a pointer points to, as in 'global float *data'";
            self.report(
                Diagnostic::error(span, "parameter may not be qualified with an address space").with_hint(hint),
            );
        }
        if self.types().as_record(ty.ty).is_none() && !self.is_storable(ty.ty, "parameter", span) {
            ty.ty = TypeId::ERROR;
        }
        declaration.name.into_iter().for_each(|name| self.scopes.note(name, Fact::Parameter(ty)));
        let name = declaration.name.map_or("", |name| self.text(name.symbol));
        Parameter { name, ty: ty.in_space(AddressSpace::Private), span }
    }

    pub fn declare_function(&mut self, name: Name, declaration: Declaration<'a>, is_definition: bool) -> FunctionId {
        let function = Function {
            name: self.text(name.symbol),
            span: name.span,
            result: self.result_type(declaration.ty, name.span),
            parameters: declaration.parameters.unwrap_or_default(),
            inline: InlineHint::None,
            is_exported: declaration.class != Some(StorageClass::Static),
            is_inline: declaration.is_inline,
            is_overloadable: Attribute::has(&declaration.attributes, AttributeKind::Overloadable),
            is_kernel: declaration.is_kernel,
            never_returns: false,
            may_throw: false,
            attributes: KernelAttributes::default(),
            builtin: None,
            body: None,
        };
        if function.name == "main" {
            self.error(name.span, "a function cannot be called 'main' in OpenCL C");
        }
        if !self.scopes.find_here(name.symbol).is_some_and(|binding| matches!(binding.meaning, Meaning::Function)) {
            self.bind_new(name, Meaning::Function);
        }
        let id = self.merge_function(name, function, is_definition);
        self.scopes.note(name, Fact::Function(id));
        for attribute in declaration.attributes {
            self.apply_attribute(id, attribute);
        }
        if self.program[id].is_kernel && (declaration.is_kernel || is_definition) {
            self.check_kernel(id, is_definition);
        }
        id
    }

    fn result_type(&mut self, ty: Qualified, span: Span) -> TypeId {
        match self.types().kind(ty.ty) {
            TypeKind::Array(..) => self.error(span, "a function cannot return an array"),
            _ if ty.space() != AddressSpace::Private => {
                self.error(span, "return value cannot be qualified with an address space")
            }
            TypeKind::Record(_) => return ty.ty,
            _ if self.types().is_void(ty.ty) || self.is_storable(ty.ty, "result", span) => return ty.ty,
            _ => {}
        }
        TypeId::ERROR
    }

    /// The function that an earlier declaration introduced, updated, or else a new one.
    fn merge_function(&mut self, name: Name, new: Function<'a>, is_definition: bool) -> FunctionId {
        let types = &self.program.types;
        let agree = |a: TypeId, b: TypeId| types.same(a, b) || a == TypeId::ERROR || b == TypeId::ERROR;
        let takes_the_same = |old: &Function| {
            old.parameters.len() == new.parameters.len()
                && old.parameters.iter().zip(&new.parameters).all(|(a, b)| agree(a.ty.ty, b.ty.ty))
        };
        let mut earlier = self.functions.get(&name.symbol).into_iter().flatten().map(|&id| (id, &self.program[id]));
        let Some((id, old)) =
            earlier.find(|(_, old)| takes_the_same(old) || !old.is_overloadable && !new.is_overloadable)
        else {
            let id = self.add_function(new);
            self.functions.entry(name.symbol).or_default().push(id);
            self.limit(self.functions[&name.symbol].len(), MAX_OVERLOADS, "overloads of this function", name.span);
            return id;
        };
        if !takes_the_same(old) || !agree(old.result, new.result) {
            let mut error = Diagnostic::error(name.span, format!("conflicting types for '{}'", new.name));
            if old.body.is_some() && !takes_the_same(old) {
                error = error.with_hint("to overload a function, give each version __attribute__((overloadable))");
            }
            self.report(error.with_note(old.span, "previous declaration is here"));
            return self.add_function(new);
        }
        if is_definition && old.body.is_some() {
            self.report_redefinition(name, old.span, "");
            return self.add_function(new);
        }
        let old = &mut self.program.functions[id.0 as usize];
        old.is_exported &= new.is_exported;
        old.is_inline |= new.is_inline;
        old.is_kernel |= new.is_kernel;
        if is_definition {
            (old.span, old.parameters) = (new.span, new.parameters);
        }
        id
    }

    fn add_function(&mut self, function: Function<'a>) -> FunctionId {
        self.program.functions.push(function);
        FunctionId(self.program.functions.len() as u32 - 1)
    }

    fn apply_attribute(&mut self, id: FunctionId, attribute: Attribute) {
        use AttributeKind::*;
        let function = &mut self.program.functions[id.0 as usize];
        let own = &mut function.attributes;
        match attribute.kind {
            RequiredWorkGroupSize(_) | WorkGroupSizeHint(_) | RequiredSubGroupSize(_) | VectorTypeHint
                if !function.is_kernel =>
            {
                let hint = format!("write 'kernel' before the declaration of '{}'", function.name);
                self.report(
                    Diagnostic::error(attribute.span, "this attribute can only be applied to a kernel").with_hint(hint),
                );
            }
            NoReturn => function.never_returns = true,
            Inline(hint) => function.inline = hint,
            RequiredWorkGroupSize(size) => own.required_work_group_size = Some(size),
            WorkGroupSizeHint(size) => own.work_group_size_hint = Some(size),
            RequiredSubGroupSize(size) => own.required_sub_group_size = Some(size),
            Spelling(text) if !text.is_empty() && !own.spellings.contains(&text) => own.spellings.push(text),
            _ => {}
        }
    }

    /// Opens the scope of a function's body.
    pub fn begin_function(&mut self, id: FunctionId) {
        self.scopes.enter();
        let mut flow = Flow::new(id);
        flow.first_expression = self.program.expressions.len();
        let Function { result, span, .. } = self.program[id];
        if self.types().as_record(result).is_some() {
            self.is_storable(result, "result", span);
        }
        for Parameter { name, mut ty, span } in self.program[id].parameters.clone() {
            if !self.is_storable(ty.ty, "parameter", span) {
                ty.ty = TypeId::ERROR;
            }
            let variable = self.program.add_variable(Variable::new(name, ty, Storage::Automatic, span));
            flow.parameters.push(variable);
            if let Some(symbol) = self.symbols.find(name) {
                self.bind_new(Name { symbol, span }, Meaning::Variable(variable));
            }
        }
        self.flow = Some(flow);
    }

    pub fn end_function(&mut self, mut statements: Vec<Statement>, closing_brace: Span) {
        statements.extend(self.mark(closing_brace, true));
        self.scopes.leave();
        let Some(flow) = self.flow.take() else { return };
        self.check_jumps(&flow);
        let result = self.program[flow.function].result;
        if !self.types().is_void(result) && result != TypeId::ERROR && self.error_count == 0 {
            self.check_returns(&flow, &statements, closing_brace);
        }
        let Flow { function, parameters, local_variables, is_unstructured, first_expression, .. } = flow;
        let expressions = Some(first_expression..self.program.expressions.len());
        self.program.functions[function.0 as usize].body =
            Some(Body { parameters, statements, local_variables, is_unstructured, expressions });
        self.program.definitions.push(function);
    }
}
