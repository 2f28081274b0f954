//! The special members: which of them a class has implicitly, what those do, and destroying an object.

use super::call::Manner;
use super::fit::Allowed;
use super::{Category, Checked, ClassId, Cxx, Declared, Entity, InstanceId, Operand, Ty, Value, follow_on};
use crate::opencl::cxx::syntax::{Body, CONSTRUCTOR, DESTRUCTOR, Special};
use crate::opencl::tree::{ExprId, Statement};
use crate::preprocess::Punct;
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) struct Specials {
    pub copies_as_bytes: bool,
    pub assigns_as_bytes: bool,
    pub needs_destructor: bool,
    /// The bits of the copies and moves that it has implicitly, or by `= default`.
    implicit: u8,
    /// The bits of the copies that it has, in any way.
    copies: u8,
}

pub(super) fn bit(special: Special) -> u8 {
    1 << special as u8
}

impl Specials {
    const PLAIN: Self =
        Self { copies_as_bytes: true, assigns_as_bytes: true, needs_destructor: false, implicit: 0, copies: u8::MAX };
}

impl<'a> Cxx<'a> {
    /// Those of a class, or of an array's elements.
    pub(super) fn specials(&mut self, ty: Ty, span: Span) -> Checked<Specials> {
        let Some(class) = self.as_class(self.innermost_element(ty)) else { return Ok(Specials::PLAIN) };
        if let Some(specials) = self[class].specials {
            return Ok(specials);
        }
        self.complete(class, span)?;
        let specials = self.nested(span, |cxx| cxx.find_specials(class, span))?;
        Ok(*self[class].specials.insert(specials))
    }

    /// Whether its objects can be passed and returned as bytes, as in C.
    pub(super) fn is_trivial(&mut self, ty: Ty, span: Span) -> Checked<bool> {
        self.specials(ty, span).map(|it| it.copies_as_bytes && !it.needs_destructor)
    }

    fn find_specials(&mut self, class: ClassId, span: Span) -> Checked<Specials> {
        use Special::*;
        let [constructors, deleted] = self.own_copies(class, CONSTRUCTOR, span)?;
        let [assignments, also_deleted] = self.own_copies(class, "=", span)?;
        let (defaulted, is_polymorphic) = (self[class].defaulted, self[class].is_polymorphic);
        let has_destructor = self.own_destructor(class).is_some();
        let declared = constructors | assignments | defaulted | if has_destructor { bit(Destructor) } else { 0 };
        let (copies, moves) = (bit(CopyConstructor) | bit(CopyAssignment), bit(MoveConstructor) | bit(MoveAssignment));
        let implicit = match () {
            _ if declared & !bit(DefaultConstructor) == 0 => copies | moves,
            _ if declared & moves == 0 => copies & !declared,
            _ => 0,
        };
        let mut own = Specials {
            copies_as_bytes: constructors == 0 && !is_polymorphic,
            assigns_as_bytes: assignments == 0 && !is_polymorphic,
            needs_destructor: has_destructor || self[class].has_virtual_destructor,
            implicit: implicit | defaulted,
            copies: 0,
        };
        for (ty, _) in self.parts_to_visit(class) {
            let part = self.specials(ty, span)?;
            own.copies_as_bytes &= part.copies_as_bytes;
            own.assigns_as_bytes &= part.assigns_as_bytes;
            own.needs_destructor |= part.needs_destructor;
            own.implicit &= part.copies | moves;
        }
        own.copies = (own.implicit | constructors | assignments) & !(deleted | also_deleted);
        Ok(own)
    }

    /// The types and offsets of the bases and fields. A union does not know which of its own is alive.
    fn parts_to_visit(&self, class: ClassId) -> Vec<(Ty, u32)> {
        let bases = self[class].bases().into_iter().map(|base| (self[base.class].ty, base.offset));
        let fields = self[class].fields.iter().filter(|_| !self[class].is_union());
        bases.chain(fields.map(|field| (field.ty, field.offset))).collect()
    }

    /// The bits of the copying and moving constructors, or assignments, that a class declares, and of those that it deletes.
    fn own_copies(&mut self, class: ClassId, name: &'a str, span: Span) -> Checked<[u8; 2]> {
        let all = if name == CONSTRUCTOR { self[class].constructors.clone() } else { self.methods(class, name, span)? };
        let [mut bits, mut deleted] = [0; 2];
        for function in all {
            let parameters = &function.syntax.signature.parameters;
            if function.scope == self[class].scope
                && function.syntax.template.is_none()
                && parameters.iter().skip(1).all(|parameter| parameter.default.is_some())
                && let Ok(id) = self.substituting(|cxx| cxx.instance(function, Vec::new(), span))
                && self.copies_own_class(id)
            {
                let own = bit(function.syntax.as_special());
                bits |= own;
                deleted |= if matches!(function.syntax.body, Body::Deleted) { own } else { 0 };
            }
        }
        Ok([bits, deleted])
    }

    /// Whether a member's first parameter is of its own class.
    pub(super) fn copies_own_class(&self, id: InstanceId) -> bool {
        let first = self[id].parameters.first().map(|&ty| self.referent(ty).unwrap_or(ty).plain());
        first.is_some() && first == self[id].object.map(Ty::plain)
    }

    pub(super) fn implicit_member(&self, class: ClassId, special: Special) -> Declared<'a> {
        Declared { syntax: &self.implicit[special as usize], scope: self[class].scope }
    }

    /// Those among `wanted` that the class has.
    pub(super) fn implicit_members(&self, class: ClassId, own: Specials, wanted: [Special; 2]) -> Vec<Declared<'a>> {
        let present = wanted.into_iter().filter(|&special| own.implicit & bit(special) != 0);
        present.map(|special| self.implicit_member(class, special)).collect()
    }

    pub(super) fn has_implicit_default(&self, class: ClassId) -> bool {
        let has_no_own = self[class].constructors.iter().all(|it| it.scope != self[class].scope);
        has_no_own || self[class].defaulted & bit(Special::DefaultConstructor) != 0
    }

    fn own_destructor(&self, class: ClassId) -> Option<Declared<'a>> {
        if let Entity::Function(own) = self.declared_in(self[class].scope, DESTRUCTOR)? { Some(*own) } else { None }
    }

    pub(super) fn destructor(&mut self, class: ClassId, span: Span) -> Checked<InstanceId> {
        let declared = self.own_destructor(class).unwrap_or(self.implicit_member(class, Special::Destructor));
        self.instance(declared, Vec::new(), span)
    }

    /// Destroys an object that is of exactly its type. `None` if that does nothing.
    pub(super) fn destroy(&mut self, object: Value) -> Checked<Option<ExprId>> {
        let (span, (element, count)) = (self.span(object), self.elements_in(object.ty));
        if !self.specials(element, span)?.needs_destructor {
            return Ok(None);
        }
        if let Some(class) = self.as_class(object.ty) {
            let (destructor, manner) = (self.destructor(class, span)?, Manner { is_direct: true, ..Manner::default() });
            return Ok(Some(self.invoke_as(destructor, Some(object), Vec::new(), manner, span)?.id));
        }
        let (first, count) = (self.address(object)?, self.long(count.into(), span));
        let bound = self.bound(first);
        Ok(self.destroy_each(bound, element, count)?.map(|each| self.binding(first, each)))
    }

    /// From the last to the first. `first` and `count` have no effects.
    pub(super) fn destroy_each(&mut self, first: ExprId, element: Ty, count: ExprId) -> Checked<Option<ExprId>> {
        let span = self.c.span(first);
        let range = [self.long(0, span), count];
        self.for_each_index(range, &mut |cxx, index| {
            let one = cxx.long(1, span);
            let from_end = cxx.c.binary(Punct::Minus, count, index, span);
            let from_end = cxx.c.binary(Punct::Minus, from_end, one, span);
            cxx.nth(first, element, from_end).and_then(|object| cxx.destroy(object))
        })
    }

    /// A destructor's parts are destroyed however its body ends.
    pub(super) fn own_parts(&mut self, class: ClassId, span: Span, out: &mut Vec<Statement>) -> Checked {
        self.complete(class, span)?;
        self.mark_dynamic_type(class, span, out)?;
        for (ty, offset) in self.parts_to_visit(class) {
            let part = self.own_part(ty, offset, span)?;
            self.own(part, out)?;
        }
        Ok(())
    }

    /// The body of an implicit constructor or assignment that copies or moves.
    pub(super) fn copy_parts(&mut self, id: InstanceId, class: ClassId, out: &mut Vec<Statement>) -> Checked {
        let (span, special) = (self[class].name.span, self[id].declared.syntax.as_special());
        let is_assignment = matches!(special, Special::CopyAssignment | Special::MoveAssignment);
        let is_move = matches!(special, Special::MoveConstructor | Special::MoveAssignment);
        let parameter = *self.c.flow().parameters.get(1).ok_or_else(follow_on)?;
        let whole = self.referent(self[id].parameters[0]).ok_or_else(follow_on)?;
        let parts = if self[class].is_union() { vec![(whole.plain(), 0)] } else { self.parts_to_visit(class) };
        for (ty, offset) in parts {
            let (pointer, ty_there) = (self.load(parameter, span), self.qualify(ty, whole.qualifiers));
            let source = self.dereference(pointer, whole, span).and_then(|it| self.part_at(it.id, offset, ty, span))?;
            let category = if is_move { Category::Xvalue } else { Category::Lvalue };
            let (to, from) = (self.own_part(ty, offset, span)?, Value { category, ..Value::lvalue(source, ty_there) });
            let copy = match self[class].is_union() {
                true => Some(self.load_bytes(source)).map(|bytes| self.store_bytes(to.id, bytes)),
                false => self.copy_part(to, from, is_assignment)?,
            };
            out.extend(copy.map(|copy| Statement::Expression(self.end_effects(copy))));
            if !is_assignment && !self[class].is_union() {
                self.destroy_on_throw(to, out)?;
            }
        }
        if is_assignment { Ok(()) } else { self.mark_dynamic_type(class, span, out) }
    }

    /// Neither object has effects.
    pub(super) fn copy_part(&mut self, to: Value, from: Value, is_assignment: bool) -> Checked<Option<ExprId>> {
        let (span, (element, count)) = (self.span(to), self.elements_in(from.ty));
        let specials = self.specials(element, span)?;
        let Some(class) = self.as_class(to.ty) else {
            if if is_assignment { specials.assigns_as_bytes } else { specials.copies_as_bytes } {
                let bytes = self.load_bytes(from.id);
                return Ok(Some(self.store_bytes(to.id, bytes)));
            }
            let (range, firsts) =
                ([0, count.into()].map(|it| self.long(it, span)), [self.address(to)?, self.address(from)?]);
            return self.for_each_index(range, &mut |cxx, index| {
                let (to, source) = (cxx.nth(firsts[0], element.plain(), index)?, cxx.nth(firsts[1], element, index)?);
                cxx.copy_part(to, Value { category: from.category, ..source }, is_assignment)
            });
        };
        if is_assignment {
            let result = self.binary(Punct::Eq, Operand::Value(to), Operand::Value(from), self.name_at("=", span))?;
            return self.discard(result).map(Some);
        }
        if self[class].is_empty && specials.copies_as_bytes {
            return Ok(None);
        }
        let value = self.construct(class, vec![Operand::Value(from)], Allowed::Explicit, span)?;
        self.initialize_at(to, value).map(Some)
    }

    /// For a part that a constructor has made.
    pub(super) fn destroy_on_throw(&mut self, part: Value, out: &mut Vec<Statement>) -> Checked {
        if self.is_host_pass() {
            out.extend(self.destroy(part)?.map(Statement::OnThrow));
        }
        Ok(())
    }

    /// A base or field of `*this`.
    pub(super) fn own_part(&mut self, ty: Ty, offset: u32, span: Span) -> Checked<Value> {
        let whole = self.own_object(span)?.ok_or_else(follow_on)?;
        Ok(Value::lvalue(self.part_at(whole.id, offset, ty.plain(), span)?, ty.plain()))
    }
}
