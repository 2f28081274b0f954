//! Virtual functions, abstract classes, `dynamic_cast` and `typeid`. [`super::dispatch`] makes their choices.

use super::dispatch::{Dispatch, NO_MATCH};
use super::name::functions_among;
use super::{Arg, Category, Checked, ClassId, Cxx, Entity, InstanceId, Known, Ty, Value, error, host_only};
use crate::diagnostic::Diagnostic;
use crate::ir::AddressSpace;
use crate::opencl::cxx::syntax::{Argument, CONST, CONSTRUCTOR, CONVERSION, DESTRUCTOR, Flag};
use crate::opencl::tree::{Data, ExprId, ExprKind, Statement, Storage, Variable};
use crate::preprocess::Punct;
use crate::source::Span;

impl<'a> Cxx<'a> {
    pub(super) fn is_virtual(&mut self, id: InstanceId) -> bool {
        let Some(class) = self[id].object.and_then(|it| self.as_class(it)).filter(|&it| self[it].is_polymorphic) else {
            return false;
        };
        match self[id].name().text {
            DESTRUCTOR => self[class].has_virtual_destructor,
            CONSTRUCTOR => false,
            _ if self[id].declared.is_template() => false,
            _ => {
                self[id].declared.has(Flag::Virtual)
                    || self.subobjects(class).into_iter().any(|(base, _)| {
                        self.same_method(base, id).is_some_and(|other| self[other].declared.has(Flag::Virtual))
                    })
            }
        }
    }

    /// The class and its polymorphic bases at any depth, with their offsets.
    fn subobjects(&mut self, class: ClassId) -> Vec<(ClassId, u32)> {
        let (mut all, mut next) = (vec![(class, 0)], 0);
        while let Some(&(class, offset)) = all.get(next).filter(|_| self.count_step(self[class].name.span).is_ok()) {
            let bases = self[class].bases().into_iter().filter(|base| self[base.class].is_polymorphic);
            all.extend(bases.map(|base| (base.class, offset + base.offset)));
            next += 1;
        }
        all
    }

    /// The function of `class` itself that has the name and parameters of `method`.
    fn same_method(&mut self, class: ClassId, method: InstanceId) -> Option<InstanceId> {
        let (name, scope) = (self[method].name(), self[class].scope);
        if name.text == DESTRUCTOR {
            return self.destructor(class, name.span).ok();
        }
        let own = functions_among(self[scope].names.get(name.text)?.iter().map(|it| it.0.clone()).collect());
        own.into_iter().filter(|it| it.syntax.template.is_none()).find_map(|other| {
            let other = self.substituting(|cxx| cxx.instance(other, Vec::new(), name.span)).ok()?;
            let shape = |id: InstanceId| {
                let result = self[id].result.filter(|_| name.text == CONVERSION);
                (self[id].parameters.clone(), self[id].object.map(|it| it.qualifiers), result)
            };
            (shape(other) == shape(method)).then_some(other)
        })
    }

    /// What a call of `method` reaches, and the offset of its class, if `method`'s class is at `offset` in `class`.
    pub(super) fn overrider(
        &mut self,
        class: ClassId,
        offset: u32,
        method: InstanceId,
        span: Span,
    ) -> Checked<Option<(InstanceId, u32)>> {
        if self[class].scope == self[method].declared.scope {
            return Ok((offset == 0).then_some((method, 0)));
        }
        for base in self[class].bases().into_iter().filter(|base| base.offset <= offset) {
            if let Some((id, at)) =
                self.nested(span, |cxx| cxx.overrider(base.class, offset - base.offset, method, span))?
            {
                return Ok(Some(self.same_method(class, method).map_or((id, at + base.offset), |own| (own, 0))));
            }
        }
        Ok(None)
    }

    /// A pure virtual function that nothing overrides.
    pub(super) fn pure_virtual(&mut self, ty: Ty, span: Span) -> Checked<Option<InstanceId>> {
        let Some(class) = self.as_class(self.innermost_element(ty)) else { return Ok(None) };
        self.complete(class, span)?;
        for (base, offset) in if self[class].is_polymorphic { self.subobjects(class) } else { Vec::new() } {
            let members = self[self[base].scope].names.values().flatten().map(|it| it.0.clone()).collect();
            let mut pure = functions_among(members);
            pure.retain(|it| it.has(Flag::Pure));
            clscope_base::sort::sort_by_key(&mut pure, |it| it.syntax.path.last.name.position);
            for declared in pure {
                let method = self.instance(declared, Vec::new(), span)?;
                if let Some((id, _)) = self.overrider(class, offset, method, span)?
                    && self[id].declared.has(Flag::Pure)
                {
                    return Ok(Some(id));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn check_concrete(&mut self, ty: Ty, span: Span) -> Checked {
        let Some(pure) = self.pure_virtual(ty, span)? else { return Ok(()) };
        let error =
            Diagnostic::error(span, format!("cannot make an object of the abstract class {}", self.describe(ty)));
        Err(error.with_note(self[pure].name().span, format!("'{}' is pure virtual", self.function_name(pure))).into())
    }

    /// Makes `*this` an object of `class`, as its constructors and its destructor do.
    pub(super) fn mark_dynamic_type(&mut self, class: ClassId, span: Span, out: &mut Vec<Statement>) -> Checked {
        if self[class].is_polymorphic && !self.frame.is_search {
            let object = self.own_part(self[class].ty, 0, span)?;
            for (offset, mark) in self.marks_of(class, span) {
                let place = self.bytes_at(object.id, offset, self.c.type_of(mark));
                out.push(Statement::Expression(self.store_bytes(place, mark)));
            }
        }
        Ok(())
    }

    /// The offset and value of each mark in an object of a polymorphic class.
    pub(super) fn marks_of(&mut self, class: ClassId, span: Span) -> Vec<(u32, ExprId)> {
        let mut offsets: Vec<_> = self.subobjects(class).into_iter().map(|(_, offset)| offset).collect();
        clscope_base::sort::sort(&mut offsets);
        offsets.dedup();
        let mark = |offset| {
            let Known { marks, mark_indices, .. } = &mut self.known;
            let index = *mark_indices.entry((class, offset)).or_insert(marks.len());
            marks.extend((index == marks.len()).then_some((class, offset)));
            (offset, self.long(self.number_of(index) as i64, span))
        };
        offsets.into_iter().map(mark).collect()
    }

    /// The mark of the object that a pointer points to.
    pub(super) fn mark_at(&mut self, pointer: ExprId) -> Checked<ExprId> {
        self.dereference(pointer, Ty::LONG, self.c.span(pointer)).map(|mark| self.load_bytes(mark.id))
    }

    /// A `dynamic_cast` that is not simply to a base.
    pub(super) fn dynamic_cast(&mut self, value: Value, to: Ty, span: Span) -> Checked<Value> {
        let (pointer, from) = match self.referent(to) {
            Some(_) if !self.is_host_pass() && self.will_run() => {
                return Err(host_only(span, "'dynamic_cast' of a reference"));
            }
            Some(_) => (self.address(value)?, Some(value.ty)),
            None => self.read(value).map(|pointer| (pointer.id, self.pointee(pointer.ty)))?,
        };
        let classes = [from, self.pointee(to).or(self.referent(to))].map(|ty| self.as_class(ty?));
        let Some((_, class)) =
            classes[0].filter(|&it| self.complete(it, span).is_ok() && self[it].is_polymorphic).zip(classes[1])
        else {
            let (from, to) = (self.describe(value.ty), self.describe(to));
            return Err(error(
                span,
                format!("cannot cast {from} to {to}: 'dynamic_cast' needs a class with a virtual function"),
            ));
        };
        let (lowered, bound) = (self.lower(to, span)?, self.bound(pointer));
        let (is_set, none) = (self.c.convert_to_bool(bound), self.long(NO_MATCH, span));
        let distance = self.mark_at(bound).and_then(|mark| self.ask(Dispatch::Cast(class), mark, span))?;
        let distance = self.c.add(ExprKind::Conditional([is_set, distance, none]), self.c.type_of(none), span);
        let (found, mut failure) = (self.bound(distance), self.c.constant(lowered, 0, span));
        if self.referent(to).is_some() && self.will_run() {
            let throw = self.call_support("__clscope_throw_bad_cast", &[], span)?;
            failure = self.after(throw.id, failure);
        }
        let arms = [self.test(Punct::BangEq, found, none), self.moved_by(bound, found, lowered), failure];
        let choice = self.c.add(ExprKind::Conditional(arms), lowered, span);
        let choice = self.binding(distance, choice);
        let result = self.binding(pointer, choice);
        self.result(result, to)
    }

    #[inline(never)]
    pub(super) fn type_id(&mut self, operand: &'a Argument<'a>, span: Span) -> Checked<Value> {
        if !self.is_host_pass() && self.will_run() {
            return Err(host_only(span, "'typeid'"));
        }
        let (ty, expression) = self.unevaluated(|cxx| cxx.measured_type(operand))?;
        let ty = self.referent(ty).unwrap_or(ty).plain();
        let known = self.type_info(ty, span)?;
        let is_polymorphic =
            self.as_class(ty).is_some_and(|it| self.complete(it, span).is_ok() && self[it].is_polymorphic);
        let object = match (super::template::lone_path(operand), operand) {
            _ if !is_polymorphic || expression.is_none_or(|it| it.category == Category::Prvalue) => return Ok(known),
            (Some(path), _) => self.named_value(path)?,
            (_, Argument::Value(expression)) => self.value(expression)?,
            _ => return Ok(known),
        };
        let mark = self.address(object).and_then(|pointer| self.mark_at(pointer))?;
        self.ask(Dispatch::TypeInfo, mark, span).and_then(|pointer| self.dereference(pointer, known.ty, span))
    }

    /// The `std::type_info` of a type, which holds only the address of its name.
    pub(super) fn type_info(&mut self, ty: Ty, span: Span) -> Checked<Value> {
        let Some(Entity::Bound(Arg::Type(class))) = self.find_standard("type_info", span)? else {
            return Err(error(span, "'typeid' needs 'std::type_info'"));
        };
        let class = self.qualify(class, CONST);
        if !self.known.type_infos.contains_key(&ty) {
            let name = self.mangled_type(ty);
            let (name, _) = (self.c.string(name.into_bytes(), span), self.lower_complete(class, span)?);
            let pointers =
                if let ExprKind::Variable(name) = self.c.program[name].kind { vec![(0, name, 0)] } else { vec![] };
            let info = Variable::new("", self.lower_in(class, AddressSpace::Constant, span)?, Storage::Static, span);
            let info = Variable { data: Some(Data { bytes: Vec::new(), pointers }.into()), ..info };
            self.known.type_infos.insert(ty, self.c.program.add_variable(info));
        }
        Ok(Value::lvalue(self.c.variable(self.known.type_infos[&ty], span), class))
    }
}
