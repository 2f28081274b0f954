//! Variables that outlive a call: those in constant, global and shared memory, and the host's.
//!
//! A host variable whose initialiser is not constant gets it from a function that runs before `main`, or for a local one,
//! when control first passes it.

use super::scope::Wanted;
use super::variable::Home;
use super::{Checked, Cxx, Entity, Object, ScopeId, ScopeKind, Ty, Value, error, site};
use crate::diagnostic::Diagnostic;
use crate::ir::AddressSpace;
use crate::opencl::cxx::syntax::{self, CONST, Flag, Name};
use crate::opencl::tree::{Arm, Data, ExprId, Initializer, Statement, Storage, Variable};
use crate::opencl::types::{Qualified, TypeId};
use crate::preprocess::Punct;
use crate::source::Span;

/// The alignment that nvcc gives dynamic shared memory, at least.
const DYNAMIC_SHARED_ALIGNMENT: u32 = 16;

pub(super) fn is_on_device(variable: &syntax::Variable) -> bool {
    [Flag::Device, Flag::Managed, Flag::Constant, Flag::Shared].into_iter().any(|flag| variable.specifiers.has(flag))
}

impl<'a> Cxx<'a> {
    pub(super) fn holds_pointers(&mut self, ty: Ty, span: Span) -> Checked<bool> {
        let lowered = self.lower_complete(self.innermost_element(ty), span)?;
        let types = self.c.types();
        Ok(types.pointee(lowered).is_some()
            || types.as_record(lowered).is_some_and(|record| record.pointer_member.is_some()))
    }

    /// A variable that is not a function's own. It is checked when it is first used.
    pub(super) fn static_object(&mut self, syntax: &'a syntax::Variable<'a>, scope: ScopeId) -> Checked<Object> {
        let declared = site(syntax, scope);
        if let Some(&object) = self.known.variables.get(&declared) {
            return Ok(object);
        }
        let (syntax, scope) = self.variable_definition(syntax, scope).unwrap_or((syntax, scope));
        let name = syntax.path.last.name;
        let object = self.check_once(site(syntax, scope), name, |cxx| {
            let is_on_host = cxx.is_host_pass() && !is_on_device(syntax);
            if !is_on_host || syntax.specifiers.has(Flag::Constexpr) {
                let object = cxx.initial(syntax).and_then(|(ty, value)| cxx.define_static(syntax, ty, value));
                if object.is_ok() || !is_on_host {
                    return object;
                }
            }
            let mut announce = |cxx: &mut Self, early| cxx.known.variables.extend([(declared, early)]);
            let (function, object) =
                cxx.generate("initializer", Vec::new(), |cxx, out| cxx.host_variable(syntax, &mut announce, out))?;
            cxx.known.initializers.extend(function.map(|function| (name.position, function)));
            Ok(object)
        });
        self.known.variables.remove(&declared);
        object.inspect(|&object| self.known.variables.extend([(declared, object)]))
    }

    /// `int Class::member = 1`, or the same with a namespace, and the scope to check it in.
    fn variable_definition(
        &mut self,
        declared: &syntax::Variable,
        scope: ScopeId,
    ) -> Option<(&'a syntax::Variable<'a>, ScopeId)> {
        let all =
            self.known.outside_variables.get(declared.path.last.name.text).filter(|_| declared.initializer.is_none());
        all?.clone().into_iter().find_map(|(syntax, outside)| {
            Some((syntax, self.scope_for_outside(scope, &syntax.template, &syntax.path, outside)?))
        })
    }

    /// A `static` or `extern` variable of a block.
    pub(super) fn static_local(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        out: &mut Vec<Statement>,
    ) -> Checked<Object> {
        let (name, has) = (syntax.path.last.name, |flag| syntax.specifiers.has(flag));
        let namespace = self.namespace_around(self.scope);
        if has(Flag::Extern)
            && !has(Flag::Shared)
            && let Some(Entity::Variable(syntax, scope)) = self.find_in(namespace, name, Wanted::Anything)?.pop()
        {
            return self.static_object(syntax, scope);
        }
        if !self.is_host_pass() || is_on_device(syntax) || has(Flag::Constexpr) {
            return self.static_object(syntax, self.scope);
        }
        let mut first_time = Vec::new();
        let object = self.host_variable(
            syntax,
            &mut |cxx, early| cxx.bind(cxx.scope, name, Entity::Local(early)),
            &mut first_time,
        )?;
        if !first_time.is_empty() {
            let flag = Qualified::from(TypeId::BOOL).in_space(AddressSpace::Global);
            let is_made = self.c.program.add_variable(Variable::new("", flag, Storage::Static, name.span));
            let [no, yes] = [0, 1].map(|bits| self.c.constant(TypeId::BOOL, bits, name.span));
            first_time.push(Statement::Expression(self.store(is_made, yes)));
            let is_made = self.load(is_made, name.span);
            let condition = self.test(Punct::EqEq, is_made, no);
            out.push(Statement::If(vec![Arm { condition, body: Statement::Block(first_time), span: name.span }], None));
        }
        Ok(object)
    }

    /// Adds to `out` whatever its initialisation must run. That may name it, once `announce` has made it known.
    fn host_variable(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        announce: &mut dyn FnMut(&mut Self, Object),
        out: &mut Vec<Statement>,
    ) -> Checked<Object> {
        let is_undefined = syntax.specifiers.has(Flag::Extern) && syntax.initializer.is_none();
        let storage = if is_undefined { Storage::External } else { Storage::Static };
        let early = self.substituting(|cxx| {
            let ty =
                cxx.resolve(&syntax.ty).ok().filter(|ty| !ty.is_const() && !syntax.specifiers.has(Flag::Constexpr))?;
            cxx.add_static(syntax, ty, (AddressSpace::Global, storage), None, Home::Host).ok()
        });
        early.into_iter().for_each(|early| announce(self, early));
        let (span, (ty, value)) = (syntax.path.last.name.span, self.initial(syntax)?);
        let is_trivial = self.is_trivial(ty, span)?;
        let data = match value.filter(|_| is_trivial) {
            Some(value) => self.static_data(ty, value, span, false)?,
            None => None,
        };
        let (value, is_constant) = (value.filter(|_| data.is_none()), data.is_some() && ty.qualifiers == CONST);
        let is_read_only = is_constant && self.as_class(self.innermost_element(ty)).is_none();
        let space = if is_read_only { AddressSpace::Constant } else { AddressSpace::Global };
        let object = match early {
            Some(early) => {
                self.c.program.variables[early.variable.0 as usize].data = data.map(Box::new);
                early
            }
            None => self.add_static(syntax, ty, (space, storage), data, Home::Host)?,
        };
        let place = self.c.variable(object.variable, span);
        if let Some(value) = value {
            if self.referent(ty).or(self.listed_type(ty)).is_some() {
                self.extend_life(value, None)?;
            }
            let making = self.initialize_at(Value::lvalue(place, ty), value)?;
            out.push(Statement::Expression(self.end_effects(making)));
        }
        if !is_undefined && self.specials(ty, span)?.needs_destructor {
            let address = Value::prvalue(self.address(Value::lvalue(place, ty))?, self.pointer_to(ty.plain()));
            out.push(Statement::Expression(self.call_support("__clscope_destroy_at_exit", &[address], span)?.id));
        }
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
        Ok(Object { variable, ty, home: Home::DynamicShared, is_indirect: false })
    }

    /// A variable of the device, or a constant, or one of the host's that will never run.
    #[inline(never)]
    pub(super) fn define_static(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        ty: Ty,
        value: Option<ExprId>,
    ) -> Checked<Object> {
        let (span, has) = (syntax.path.last.name.span, |flag| syntax.specifiers.has(flag));
        if has(Flag::Shared) && has(Flag::Extern) {
            return self.dynamic_shared(syntax, ty);
        }
        if has(Flag::Shared) && value.is_some() {
            let error = Diagnostic::error(span, "a '__shared__' variable cannot have an initializer");
            return Err(error.with_hint("assign to it, then call __syncthreads()").into());
        }
        let is_local = self[self.scope].kind == ScopeKind::Block;
        let (is_marked, is_constant) = (is_on_device(syntax), ty.qualifiers == CONST && value.is_some());
        let is_scalar =
            self.lower_complete(ty, span).map(|it| self.c.types().lanes(it))?.is_some_and(|it| !it.ty.is_pointer());
        let data = match value.filter(|_| is_constant || is_marked || is_local) {
            Some(value) => self.static_data(ty, value, span, is_marked || is_local || has(Flag::Constexpr))?,
            None => None,
        };
        let is_constant = is_constant && data.is_some();
        let space = match () {
            _ if has(Flag::Shared) => AddressSpace::Local,
            _ if has(Flag::Constant) && !self.is_host_pass() => AddressSpace::Constant,
            _ if is_constant && (is_scalar || !is_marked) => AddressSpace::Constant,
            _ => AddressSpace::Global,
        };
        let is_undefined = value.is_none() && (has(Flag::Extern) || ty.is_const() && !is_marked && !is_local);
        let storage = if is_undefined { Storage::External } else { Storage::Static };
        let home = if is_marked || is_local || is_constant { Home::Device } else { Home::Host };
        let object = self.add_static(syntax, ty, (space, storage), data, home)?;
        if is_marked && !is_local && space != AddressSpace::Local && (!is_constant || self.job != super::Job::Kernels) {
            let name = self.qualified(self.scope, syntax.path.last.name.text);
            self.known.device_variables.push((object.variable, name, has(Flag::Managed)));
        }
        Ok(object)
    }

    fn add_static(
        &mut self,
        syntax: &'a syntax::Variable<'a>,
        ty: Ty,
        (space, storage): (AddressSpace, Storage),
        data: Option<Data>,
        home: Home,
    ) -> Checked<Object> {
        let Name { text, span, .. } = syntax.path.last.name;
        let is_scalar =
            self.lower_complete(ty, span).map(|it| self.c.types().lanes(it))?.is_some_and(|it| !it.ty.is_pointer());
        let is_constant = ty.qualifiers == CONST && data.is_some();
        let mut variable = Variable::new(text, self.lower_in(ty, space, span)?, storage, span);
        variable.align = self.alignment(&syntax.specifiers)?;
        variable.value =
            data.as_ref().filter(|_| is_constant && is_scalar).map(|data| super::interpreter::from_bytes(&data.bytes));
        variable.data = data.map(Box::new);
        let variable = self.c.program.add_variable(variable);
        self.known.constants.extend(is_constant.then_some(variable));
        Ok(Object { variable, ty, home, is_indirect: false })
    }

    /// `None` if the value is not constant, and need not be.
    fn static_data(&mut self, ty: Ty, value: ExprId, span: Span, is_required: bool) -> Checked<Option<Data>> {
        let mut initializer = Initializer::default();
        self.add_part(value, 0, &mut initializer);
        let is_plain = initializer.values.iter().all(|&(_, part)| self.c.program.constant(part).is_some());
        // C's rules know the addresses of variables, and are quick for a table of numbers.
        if is_plain || self.holds_pointers(ty, span)? {
            let data = self.c.data(&initializer);
            return match self.confirm(data)? {
                Err(part) if is_required => {
                    Err(error(self.c.span(part), "this initializer must be a constant expression"))
                }
                data => Ok(data.ok()),
            };
        }
        let bytes = if is_required {
            Some(self.required_bytes(value, span, "this initializer")?)
        } else {
            self.known_bytes(value)
        };
        Ok(bytes.map(|bytes| Data { bytes, pointers: Vec::new() }))
    }
}
