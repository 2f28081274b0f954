//! Variables: local ones, and those in constant, global and shared memory.

use super::initialize::Given;
use super::{Checked, Cxx, Entity, Operand, ScopeId, Ty, Value, error, site, unsupported};
use crate::diagnostic::Diagnostic;
use crate::ir::AddressSpace;
use crate::opencl::cxx::syntax::{self, CONST, Flag, Name, VOLATILE};
use crate::opencl::tree::{Data, ExprId, ExprKind, Initializer, Statement, Storage, Variable, VariableId};
use crate::opencl::types::{Qualified, TypeId};
use crate::source::Span;

/// The alignment that nvcc gives dynamic shared memory, at least.
const DYNAMIC_SHARED_ALIGNMENT: u32 = 16;

/// A variable, checked.
#[derive(Clone, Copy)]
pub(super) struct Object {
    pub variable: VariableId,
    pub ty: Ty,
    pub home: Home,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// The number of a function's frame.
    Frame(u32),
    Device,
    Host,
    /// `extern __shared__`: `variable` is the block's dynamic shared memory, whatever `ty` is.
    DynamicShared,
}

impl<'a> Cxx<'a> {
    pub(super) fn new_object(&mut self, name: Name<'a>, ty: Ty, lowered: Qualified) -> Object {
        let variable = self.c.program.add_variable(Variable::new(name.text, lowered, Storage::Automatic, name.span));
        Object { variable, ty, home: Home::Frame(self.frame.number) }
    }

    /// A use of a variable.
    pub(super) fn use_object(&mut self, object: Object, span: Span) -> Checked<Value> {
        let Variable { name, value, span: declared, .. } = self.c.program[object.variable];
        match object.home {
            Home::Frame(number) if number != self.frame.number && value.is_some() => {
                return Ok(Value { declared: Some(object.ty), ..self.constant(object.ty, value.unwrap_or(0), span)? });
            }
            _ if self.frame.is_unevaluated && !self.is_dependent(object.ty) => {}
            Home::Frame(number) if number != self.frame.number || self.is_dependent(object.ty) => {
                let error =
                    Diagnostic::error(span, format!("'{name}' belongs to an enclosing function, and is not captured"));
                return Err(error.with_note(declared, "it is declared here").into());
            }
            Home::Host if !self.frame.is_host => {
                let error =
                    Diagnostic::error(span, format!("'{name}' is a host variable, which device code cannot use"));
                let hint = "pass it as an argument, or make it 'constexpr', '__constant__' or '__device__'";
                return Err(error.with_note(declared, "it is declared here").with_hint(hint).into());
            }
            _ => {}
        }
        let mut place = self.c.variable(object.variable, span);
        if object.home == Home::DynamicShared {
            let (ty, start) = (self.lower_in(object.ty, AddressSpace::Local, span)?, self.c.address_of(place, span));
            place = self.c.add(ExprKind::Dereference(start), ty, span);
        }
        self.object_at(place, object.ty)
    }

    /// The type of a variable and its initial value, each of which may decide the other.
    pub(super) fn typed_value(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        given: Option<Given<'a>>,
    ) -> Checked<(Ty, Option<ExprId>)> {
        let Name { text, span, .. } = syntax.path.last.name;
        let constant = if syntax.specifiers.has(Flag::Constexpr) { CONST } else { 0 };
        let Some(mut given) = given else {
            let ty = self.resolve(&syntax.ty).map(|ty| self.qualify(ty, constant))?;
            if self.referent(ty).is_some() {
                return Err(error(span, format!("the reference '{text}' needs an initializer")));
            }
            let has_no_value = syntax.specifiers.has(Flag::Shared) || syntax.specifiers.has(Flag::Extern);
            return Ok((ty, if has_no_value { None } else { self.default_value(ty, span)? }));
        };
        let ty = if syntax.ty.has_auto() {
            self.type_from_initializer(syntax, &mut given)?
        } else {
            self.resolve(&syntax.ty)?
        };
        let ty = self.qualify(ty, constant);
        if self.as_array(ty).is_some() && given.operands.len() == 1 {
            return self.array_value(ty, given.operands.remove(0)).map(|array| (array.ty, Some(array.id)));
        }
        Ok((ty, Some(self.initial_value(ty, given, span)?)))
    }

    fn type_from_initializer(&mut self, syntax: &'a syntax::Variable<'a>, given: &mut Given<'a>) -> Checked<Ty> {
        let operand = match (given.operands.pop(), &syntax.initializer) {
            (Some(Operand::List(mut items, _)), Some(syntax::Initializer::Direct(_))) if items.len() == 1 => {
                items.remove(0).1
            }
            (Some(operand), _) if given.operands.is_empty() => operand,
            _ => return Err(error(syntax.ty.span, "'auto' needs exactly one value")),
        };
        let value = self.as_value(operand)?;
        given.operands.push(Operand::Value(value));
        let expression = match &syntax.initializer {
            Some(syntax::Initializer::Copy(expression)) => Some(expression),
            _ => None,
        };
        self.deduce_auto(&syntax.ty, expression, value)
    }

    fn initial(&mut self, syntax: &'a syntax::Variable<'a>) -> Checked<(Ty, Option<ExprId>)> {
        let given = syntax.initializer.as_ref().map(|initializer| self.given(initializer)).transpose()?;
        self.typed_value(syntax, given)
    }

    /// Declares a variable of a block. After an error it is still declared, so that its uses add no more.
    pub(super) fn local(&mut self, syntax: &'a syntax::Variable<'a>, out: &mut Vec<Statement>) -> Checked {
        let name = syntax.path.last.name;
        if name.text.is_empty() {
            return Err(unsupported(name.span, "a union with no name in a function"));
        }
        if let Some(&Entity::Local(previous)) = self.declared_in(self.scope, name.text) {
            let error = Diagnostic::error(name.span, format!("redefinition of '{}'", name.text));
            return Err(error.with_note(self.c.program[previous.variable].span, "previous definition is here").into());
        }
        let has = |flag| syntax.specifiers.has(flag);
        let object = match has(Flag::Static)
            || has(Flag::Shared)
            || has(Flag::Extern)
            || has(Flag::Device)
            || has(Flag::Constant)
        {
            true => self.static_object(syntax, self.scope),
            false => self.initial(syntax).and_then(|(ty, value)| self.automatic(syntax, ty, value, out)),
        };
        let entity = match &object {
            Ok(object) => Entity::Local(*object),
            Err(_) if has(Flag::Constexpr) => Entity::Failed,
            Err(_) => self.substituting(|cxx| cxx.without_value(syntax)).map_or(Entity::Failed, Entity::Local),
        };
        self.bind(self.scope, name, entity);
        object.map(drop)
    }

    /// A variable whose initialiser has an error. A launch may still need its type.
    fn without_value(&mut self, syntax: &'a syntax::Variable<'a>) -> Checked<Object> {
        let (name, ty) = (syntax.path.last.name, self.resolve(&syntax.ty)?);
        self.lower_complete(ty, name.span)?;
        self.lower_in(ty, AddressSpace::Private, name.span).map(|lowered| self.new_object(name, ty, lowered))
    }

    #[inline(never)]
    pub(super) fn automatic(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        ty: Ty,
        value: Option<ExprId>,
        out: &mut Vec<Statement>,
    ) -> Checked<Object> {
        let name = syntax.path.last.name;
        let is_constexpr = syntax.specifiers.has(Flag::Constexpr);
        let is_scalar = self.representation(ty).is_some() || self.pointee(ty).is_some_and(|to| self.is_function(to));
        if is_constexpr && !is_scalar && !self.holds_pointers(ty, name.span)? {
            return self.define_static(syntax, ty, value);
        }
        let bits = match value.filter(|_| is_scalar && ty.qualifiers == CONST) {
            Some(value) if is_constexpr => {
                Some(self.required_bits(Value::prvalue(value, ty), name.span, "the value of a 'constexpr' variable")?)
            }
            Some(value) => self.known_bits(value),
            None => None,
        };
        let value = if let Some(bits) = bits { Some(self.constant(ty, bits, name.span)?.id) } else { value };
        let object = self.temporary_variable(name, ty, value, out)?;
        let align = self.alignment(&syntax.specifiers)?;
        let variable = &mut self.c.program.variables[object.variable.0 as usize];
        (variable.value, variable.align) = (bits, align);
        Ok(object)
    }

    /// An automatic variable that no scope names yet.
    pub(super) fn temporary_variable(
        &mut self,
        name: Name<'a>,
        ty: Ty,
        value: Option<ExprId>,
        out: &mut Vec<Statement>,
    ) -> Checked<Object> {
        self.lower_complete(ty, name.span)?;
        let object =
            self.lower_in(ty, AddressSpace::Private, name.span).map(|lowered| self.new_object(name, ty, lowered))?;
        let Some(value) = value else {
            out.push(Statement::Declare(object.variable, None));
            return Ok(object);
        };
        if self.frame.is_host {
            self.known.host_values.insert(object.variable, value);
        } else if self.known.constructions.contains_key(&value) {
            let place = self.c.variable(object.variable, name.span);
            let call = self.initialize_at(place, ty, value)?;
            out.extend([Statement::Declare(object.variable, None), Statement::Expression(call)]);
            return Ok(object);
        }
        let mut initializer = Initializer::default();
        self.add_part(value, 0, &mut initializer);
        // As in OpenCL C, a table that is only read goes in constant memory.
        let is_table = self.as_array(ty).is_some() && ty.qualifiers & VOLATILE == 0;
        if is_table && initializer.values.iter().all(|&(_, part)| self.c.program.constant(part).is_some()) {
            let data = self.c.data(&initializer).ok();
            self.c.program.variables[object.variable.0 as usize].data = self.confirm(data)?.map(Box::new);
        }
        out.push(Statement::Declare(object.variable, Some(initializer)));
        Ok(object)
    }

    fn holds_pointers(&mut self, ty: Ty, span: Span) -> Checked<bool> {
        let lowered = self.lower_complete(self.innermost_element(ty), span)?;
        let types = self.c.types();
        Ok(types.pointee(lowered).is_some()
            || types.as_record(lowered).is_some_and(|record| record.pointer_member.is_some()))
    }

    /// A variable that is not a function's own. It is checked when it is first used.
    pub(super) fn static_object(&mut self, syntax: &'a syntax::Variable<'a>, scope: ScopeId) -> Checked<Object> {
        if let Some(&object) = self.known.variables.get(&site(syntax, scope)) {
            return Ok(object);
        }
        let object = self.check_once(site(syntax, scope), syntax.path.last.name, |cxx| {
            let (ty, value) = cxx.initial(syntax)?;
            if syntax.specifiers.has(Flag::Shared) && syntax.specifiers.has(Flag::Extern) {
                return cxx.dynamic_shared(syntax, ty);
            }
            cxx.define_static(syntax, ty, value)
        })?;
        self.known.variables.insert(site(syntax, scope), object);
        Ok(object)
    }

    fn dynamic_shared(&mut self, syntax: &'a syntax::Variable<'a>, ty: Ty) -> Checked<Object> {
        let Name { text, span, .. } = syntax.path.last.name;
        let element = self.lower_complete(self.innermost_element(ty), span)?;
        let align =
            self.alignment(&syntax.specifiers)?.max(Some(self.c.types().align(element).max(DYNAMIC_SHARED_ALIGNMENT)));
        let empty = Qualified::from(self.c.array_of(TypeId::CHAR, Some(0), span)).in_space(AddressSpace::Local);
        let new = || self.c.program.add_variable(Variable::new(text, empty, Storage::Static, span));
        let variable = *self.known.dynamic_shared.get_or_insert_with(new);
        let shared = &mut self.c.program.variables[variable.0 as usize];
        shared.align = shared.align.max(align);
        Ok(Object { variable, ty, home: Home::DynamicShared })
    }

    #[inline(never)]
    fn define_static(&mut self, syntax: &'a syntax::Variable<'a>, ty: Ty, value: Option<ExprId>) -> Checked<Object> {
        let (Name { text, span, .. }, has) = (syntax.path.last.name, |flag| syntax.specifiers.has(flag));
        let lowered = self.lower_complete(ty, span)?;
        let is_local = self[self.scope].kind == super::ScopeKind::Block;
        let is_on_device = has(Flag::Device) || has(Flag::Constant) || has(Flag::Shared) || is_local;
        let is_scalar = self.c.types().lanes(lowered).is_some_and(|lanes| !lanes.ty.is_pointer());
        let is_constant = ty.qualifiers == CONST && value.is_some();
        if has(Flag::Shared) && value.is_some() {
            let error = Diagnostic::error(span, "a '__shared__' variable cannot have an initializer");
            return Err(error.with_hint("assign to it, then call __syncthreads()").into());
        }
        let data =
            value.filter(|_| is_constant || is_on_device).map(|value| self.static_data(ty, value, span)).transpose()?;
        let space = match () {
            _ if has(Flag::Shared) => AddressSpace::Local,
            _ if has(Flag::Constant) || is_constant && (is_scalar || !has(Flag::Device)) => AddressSpace::Constant,
            _ => AddressSpace::Global,
        };
        let is_undefined = value.is_none() && (has(Flag::Extern) || ty.is_const() && !is_on_device);
        let storage = if is_undefined { Storage::External } else { Storage::Static };
        let mut variable = Variable::new(text, self.lower_in(ty, space, span)?, storage, span);
        variable.align = self.alignment(&syntax.specifiers)?;
        variable.value =
            data.as_ref().filter(|_| is_constant && is_scalar).map(|data| super::interpreter::from_bytes(&data.bytes));
        variable.data = data.map(Box::new);
        let variable = self.c.program.add_variable(variable);
        if is_constant {
            self.known.constants.insert(variable);
        } else if is_on_device && !is_local && space != AddressSpace::Local {
            self.known.host_variables.push(variable);
        }
        Ok(Object { variable, ty, home: if is_on_device || is_constant { Home::Device } else { Home::Host } })
    }

    fn static_data(&mut self, ty: Ty, value: ExprId, span: Span) -> Checked<Data> {
        let mut initializer = Initializer::default();
        self.add_part(value, 0, &mut initializer);
        let is_plain = initializer.values.iter().all(|&(_, part)| self.c.program.constant(part).is_some());
        // C's rules know the addresses of variables, and are quick for a table of numbers.
        if is_plain || self.holds_pointers(ty, span)? {
            let data = self
                .c
                .data(&initializer)
                .map_err(|part| error(self.c.span(part), "this initializer must be a constant expression"));
            return self.confirm(data)?;
        }
        Ok(Data { bytes: self.required_bytes(value, span, "this initializer")?, pointers: Vec::new() })
    }

    /// `auto [a, b] = value`.
    pub(super) fn bindings(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        names: &[Name<'a>],
        out: &mut Vec<Statement>,
    ) -> Checked {
        let span = syntax.ty.span;
        names.iter().for_each(|&name| self.bind(self.scope, name, Entity::Failed));
        let object = self.initial(syntax).and_then(|(ty, value)| self.automatic(syntax, ty, value, out))?;
        let whole = self.referent(object.ty).unwrap_or(object.ty);
        let count = match self.as_class(whole) {
            Some(class) if self[class].parts.is_empty() => {
                self.complete(class, span).map(|()| self[class].fields.len())?
            }
            _ => self.as_array(whole).and_then(|(_, length)| length).unwrap_or(0) as usize,
        };
        if count != names.len() {
            return Err(error(span, format!("{} cannot be split into {} names", self.describe(whole), names.len())));
        }
        names.iter().enumerate().for_each(|(index, &name)| self.bind(self.scope, name, Entity::Part(object, index)));
        Ok(())
    }
}
