//! Variables: their uses, their types and initial values, and those that belong to a call.

use super::fit::Allowed;
use super::initialize::Given;
use super::{Checked, Cxx, Entity, Operand, Ty, Value, error};
use crate::diagnostic::Diagnostic;
use crate::ir::AddressSpace;
use crate::opencl::cxx::syntax::{self, CONST, Flag, Name, VOLATILE};
use crate::opencl::tree::{ExprId, ExprKind, Initializer, Statement, Storage, Variable, VariableId};
use crate::opencl::types::Qualified;
use crate::source::Span;

/// A variable, checked.
#[derive(Clone, Copy)]
pub(super) struct Object {
    pub variable: VariableId,
    pub ty: Ty,
    pub home: Home,
    /// Whether `variable` holds only the object's address.
    pub is_indirect: bool,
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
        Object { variable, ty, home: Home::Frame(self.frame.number), is_indirect: false }
    }

    pub(super) fn indirect_object(&mut self, name: Name<'a>, ty: Ty) -> Checked<Object> {
        let pointer = self.pointer_to(Ty::VOID);
        let lowered = self.lower_in(pointer, AddressSpace::Private, name.span)?;
        Ok(Object { is_indirect: true, ..self.new_object(name, ty, lowered) })
    }

    /// A use of a variable.
    pub(super) fn use_object(&mut self, object: Object, span: Span) -> Checked<Value> {
        let Variable { name, value, span: declared, ty, .. } = self.c.program[object.variable];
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
            Home::Host if !self.frame.is_search && !self.is_host_pass() => {
                let error =
                    Diagnostic::error(span, format!("'{name}' is a host variable, which device code cannot use"));
                let hint = "pass it as an argument, or make it 'constexpr', '__constant__' or '__device__'";
                return Err(error.with_note(declared, "it is declared here").with_hint(hint).into());
            }
            _ if self.is_host_pass() && ty.space() == AddressSpace::Local => {
                return Err(error(span, format!("'{name}' is in shared memory, which host code cannot use")));
            }
            _ => {}
        }
        if object.is_indirect {
            let address = self.load(object.variable, span);
            return Ok(Value { declared: Some(object.ty), ..self.dereference(address, object.ty, span)? });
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
        let ty = match self.bare_template(&syntax.ty) {
            Some(id) => {
                self.deduce_class(id, &given.operands, span).map(|ty| self.qualify(ty, syntax.ty.qualifiers))?
            }
            None if syntax.ty.has_auto() => self.type_from_initializer(syntax, &mut given)?,
            None => self.resolve(&syntax.ty)?,
        };
        let ty = self.qualify(ty, constant);
        if self.as_array(ty).is_some() && given.operands.len() == 1 {
            return self.array_value(ty, given.operands.remove(0)).map(|array| (array.ty, Some(array.id)));
        }
        Ok((ty, Some(self.initial_value(ty, given, span)?)))
    }

    fn type_from_initializer(&mut self, syntax: &'a syntax::Variable<'a>, given: &mut Given<'a>) -> Checked<Ty> {
        if let ([Operand::List(items, span)], Allowed::Implicit) = (&given.operands[..], given.allowed)
            && let Some(&(_, Operand::Value(first))) = items.first()
        {
            return self.list_type(first, *span);
        }
        let operand = match given.operands.pop() {
            Some(Operand::List(mut items, _)) if items.len() == 1 => items.remove(0).1,
            Some(operand) if given.operands.is_empty() => operand,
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

    pub(super) fn initial(&mut self, syntax: &'a syntax::Variable<'a>) -> Checked<(Ty, Option<ExprId>)> {
        let given = syntax.initializer.as_ref().map(|initializer| self.given(initializer)).transpose()?;
        self.typed_value(syntax, given)
    }

    /// Declares a variable of a block. After an error it is still declared, so that its uses add no more.
    pub(super) fn local(&mut self, syntax: &'a syntax::Variable<'a>, out: &mut Vec<Statement>) -> Checked {
        let name = syntax.path.last.name;
        if let Some(&Entity::Local(previous)) = self.declared_in(self.scope, name.text) {
            let error = Diagnostic::error(name.span, format!("redefinition of '{}'", name.text));
            return Err(error.with_note(self.c.program[previous.variable].span, "previous definition is here").into());
        }
        let has = |flag| syntax.specifiers.has(flag);
        let is_static = [Flag::Static, Flag::Shared, Flag::Extern, Flag::Device, Flag::Constant].into_iter().any(has);
        let object = match () {
            _ if is_static => self.static_local(syntax, out),
            _ if self.has_variable_length(&syntax.ty) => self.variable_array(syntax, out),
            _ => {
                // Its initialiser may name it, as in `p = malloc(sizeof *p)`.
                let early = self.substituting(|cxx| cxx.without_value(syntax)).ok();
                early.into_iter().for_each(|object| self.bind(self.scope, name, Entity::Local(object)));
                self.initial(syntax).and_then(|(ty, value)| self.automatic(syntax, ty, value, early, out))
            }
        };
        let entity = match &object {
            Ok(object) => Entity::Local(*object),
            Err(_) if has(Flag::Constexpr) => Entity::Failed,
            Err(_) => self.substituting(|cxx| cxx.without_value(syntax)).map_or(Entity::Failed, Entity::Local),
        };
        self.bind(self.scope, name, entity);
        object.and_then(|object| if name.text.is_empty() { self.bind_fields(object, name) } else { Ok(()) })
    }

    /// A variable whose type is known before its initialiser is.
    fn without_value(&mut self, syntax: &'a syntax::Variable<'a>) -> Checked<Object> {
        let constant = if syntax.specifiers.has(Flag::Constexpr) { CONST } else { 0 };
        let ty = self.resolve(&syntax.ty).map(|ty| self.qualify(ty, constant))?;
        self.local_object(syntax.path.last.name, ty)
    }

    fn local_object(&mut self, name: Name<'a>, ty: Ty) -> Checked<Object> {
        self.lower_complete(ty, name.span)?;
        if let Some(result) = self.as_named_result(name, ty)? {
            return Ok(result);
        }
        self.lower_in(ty, AddressSpace::Private, name.span).map(|lowered| self.new_object(name, ty, lowered))
    }

    /// `early` is the variable, if that has been made.
    #[inline(never)]
    pub(super) fn automatic(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        ty: Ty,
        value: Option<ExprId>,
        early: Option<Object>,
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
        self.check_concrete(ty, name.span)?;
        let object = early.map_or_else(|| self.local_object(name, ty), Ok)?;
        self.begin_life(object, value, name.span, out)?;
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
        let object = self.local_object(name, ty)?;
        self.begin_life(object, value, name.span, out).map(|()| object)
    }

    /// Initialises a variable, which ends the full expression, and has it destroyed with its block.
    fn begin_life(&mut self, object: Object, value: Option<ExprId>, span: Span, out: &mut Vec<Statement>) -> Checked {
        if let Some(value) = value.filter(|_| self.referent(object.ty).or(self.listed_type(object.ty)).is_some()) {
            self.extend_life(value, Some(out))?;
        }
        if self.as_class(self.innermost_element(object.ty)).is_some_and(|class| self.is_aggregate(class)) {
            for bound in std::mem::take(&mut self.frame.cleanups.bound_to_members) {
                self.extend_life(bound, Some(out))?;
            }
        }
        match value {
            None if object.is_indirect => {}
            None => out.push(Statement::Declare(object.variable, None)),
            Some(value) if self.frame.is_search => {
                self.known.host_values.insert(object.variable, value);
                out.push(Statement::Declare(
                    object.variable,
                    Some(Initializer { values: vec![(0, value)], has_gaps: false }),
                ));
            }
            Some(value) if self.known.constructions.contains_key(&value) => {
                out.extend((!object.is_indirect).then_some(Statement::Declare(object.variable, None)));
                let making = self.use_object(object, span).and_then(|place| self.initialize_at(place, value))?;
                out.push(Statement::Expression(self.end_effects(making)));
            }
            Some(value) => {
                let (mut initializer, value) = (Initializer::default(), self.end_expression(value));
                self.add_part(value, 0, &mut initializer);
                // As in OpenCL C, a table that is only read goes in constant memory.
                let is_table = self.as_array(object.ty).is_some() && object.ty.qualifiers & VOLATILE == 0;
                if is_table && initializer.values.iter().all(|&(_, part)| self.c.program.constant(part).is_some()) {
                    let data = self.c.data(&initializer).ok();
                    self.c.program.variables[object.variable.0 as usize].data = self.confirm(data)?.map(Box::new);
                }
                out.push(Statement::Declare(object.variable, Some(initializer)));
            }
        }
        if self.specials(object.ty, span)?.needs_destructor {
            let cleanup = self.use_object(object, span).and_then(|whole| self.own(whole, out))?;
            if object.is_indirect {
                self.frame.result.cleanup = cleanup;
            }
        }
        Ok(())
    }
}
