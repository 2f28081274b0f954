//! The initial values of objects: constructors, copies, and default member initialisers.

use super::call::Manner;
use super::class::Field;
use super::construction::Placement;
use super::fit::Allowed;
use super::{Category, Checked, ClassId, Cxx, InstanceId, Operand, Ty, error};
use crate::ir::AddressSpace;
use crate::opencl::cxx::limits::MAX_CONSTRUCTED_ELEMENTS;
use crate::opencl::cxx::syntax::{self, Expr, ExprKind, Special};
use crate::opencl::tree::{self, ExprId, Initializer};
use crate::source::Span;

/// On the host, more elements than this are constructed by a loop.
const MAX_UNROLLED_ELEMENTS: usize = 4;

/// An initialiser whose expressions are checked, and not yet converted.
pub(super) struct Given<'a> {
    pub operands: Vec<Operand<'a>>,
    pub allowed: Allowed,
    /// Tells `T({a, b})` from `T{a, b}`.
    pub is_parenthesized: bool,
}

impl<'a> Given<'a> {
    pub fn one(operand: Operand<'a>, allowed: Allowed) -> Self {
        Self { operands: vec![operand], allowed, is_parenthesized: false }
    }
}

impl<'a> Cxx<'a> {
    pub(super) fn given(&mut self, initializer: &'a syntax::Initializer<'a>) -> Checked<Given<'a>> {
        match initializer {
            syntax::Initializer::Copy(value) => Ok(Given::one(self.operand(value)?, Allowed::Implicit)),
            syntax::Initializer::Direct(values) => self.given_directly(values),
        }
    }

    pub(super) fn given_directly(&mut self, values: &'a [Expr<'a>]) -> Checked<Given<'a>> {
        let is_parenthesized = !matches!(values, [only] if matches!(*only.kind, ExprKind::List(_)));
        Ok(Given { operands: self.operands(values)?, allowed: Allowed::Explicit, is_parenthesized })
    }

    pub(super) fn initial_value(&mut self, ty: Ty, given: Given<'a>, span: Span) -> Checked<ExprId> {
        let Given { mut operands, allowed, is_parenthesized } = given;
        match (self.as_class(ty), operands.len()) {
            (Some(class), _) if is_parenthesized && matches!(operands[..], [Operand::List(..)]) => {
                self.complete(class, span)?;
                let constructors = self.constructors(class, span, allowed);
                match self.choose(&constructors, &operands, Allowed::Listed) {
                    Ok(chosen) => self.construct_with(chosen.id, ty, operands, Manner::default(), span),
                    Err(_) => self.construct(class, operands, allowed, span),
                }
            }
            (Some(class), _) => self.construct(class, operands, allowed, span),
            (_, 0 | 1) => self.pass(operands.pop().unwrap_or(Operand::List(Vec::new(), span)), ty, allowed),
            _ => Err(error(span, format!("{} is initialized by one value, not {}", self.describe(ty), operands.len()))),
        }
    }

    /// A new object of a class.
    pub(super) fn construct(
        &mut self,
        class: ClassId,
        mut arguments: Vec<Operand<'a>>,
        allowed: Allowed,
        span: Span,
    ) -> Checked<ExprId> {
        self.complete(class, span)?;
        if let [Operand::List(items, _)] = &mut arguments[..] {
            return self.construct_from_list(class, std::mem::take(items), allowed, span);
        }
        let for_arguments = if allowed == Allowed::Explicit { Allowed::Implicit } else { Allowed::Standard };
        self.construct_from(class, arguments, [allowed, for_arguments], span)
    }

    /// `allowed` is for the constructor, and then for its arguments.
    #[inline(never)]
    pub(super) fn construct_from(
        &mut self,
        class: ClassId,
        arguments: Vec<Operand<'a>>,
        [allowed, for_arguments]: [Allowed; 2],
        span: Span,
    ) -> Checked<ExprId> {
        let (ty, mut constructors) = (self[class].ty, self.constructors(class, span, allowed));
        match arguments[..] {
            [] if self.has_implicit_default(class) => return self.value_initialized(class, span),
            [Operand::Value(value)] if value.ty.plain() == ty && value.category == Category::Prvalue => {
                return Ok(value.id);
            }
            [Operand::Value(value)] if self.distance(value.ty, ty).is_some() => {
                let specials = self.specials(ty, span)?;
                if specials.copies_as_bytes {
                    let bytes = self.as_base(value, ty).and_then(|part| self.bytes_of(part))?;
                    if !specials.needs_destructor {
                        return Ok(bytes);
                    }
                    self.known.placements.extend(self[class].is_empty.then_some((bytes, Placement::Empty)));
                    return self.filled(ty, Initializer { values: vec![(0, bytes)], has_gaps: false }, span);
                }
                let copies = [Special::CopyConstructor, Special::MoveConstructor];
                constructors.candidates.extend(self.implicit_members(class, specials, copies));
            }
            _ => {}
        }
        let chosen = self.choose(&constructors, &arguments, for_arguments);
        if let [Operand::Value(value)] = arguments[..]
            && !chosen.as_ref().is_ok_and(|chosen| !chosen.fits[0].is_user_defined)
            && let Some(converted) = self.through_operator(value, ty, allowed)?
        {
            return self.pass(Operand::Value(converted), ty, allowed);
        }
        let manner = Manner { is_in_order: for_arguments == Allowed::Listed, ..Manner::default() };
        match (chosen, &arguments[..]) {
            (Ok(chosen), _) => self.construct_with(chosen.id, ty, arguments, manner, span),
            (Err(_), [Operand::Value(only)]) if only.ty.plain() == ty => {
                Err(error(self.span(*only), format!("an object of type {} cannot be copied", self.describe(ty))))
            }
            (Err(failure), [only]) if !failure.is_ambiguous() => Err(self.cannot_convert(only, ty)),
            (Err(failure), _) => Err(self.unresolved(failure, &constructors, &arguments)),
        }
    }

    pub(super) fn construct_with(
        &mut self,
        constructor: InstanceId,
        ty: Ty,
        arguments: Vec<Operand<'a>>,
        manner: Manner,
        span: Span,
    ) -> Checked<ExprId> {
        let own = self[constructor].object.unwrap_or(ty).plain();
        if let Some(class) = self.as_class(ty).filter(|_| own != ty.plain()) {
            return self.inherit(constructor, class, arguments, manner, span);
        }
        let target = self.new_target(ty, span)?;
        let object = self.dereference(target.address, own, span)?;
        let call = self.invoke_as(constructor, Some(object), arguments, manner, span)?.id;
        self.constructed(target, call, ty)
    }

    /// An object whose base is made by a constructor that `using Base::Base` brings.
    fn inherit(
        &mut self,
        constructor: InstanceId,
        class: ClassId,
        arguments: Vec<Operand<'a>>,
        manner: Manner,
        span: Span,
    ) -> Checked<ExprId> {
        let (mut parts, mut arguments) = (Initializer::default(), Some(arguments));
        for base in self[class].bases() {
            let (ty, declared) = (self[base.class].ty, self[constructor].declared);
            let value = match arguments.take_if(|_| self[base.class].constructors.contains(&declared)) {
                Some(arguments) => Some(self.construct_with(constructor, ty, arguments, manner, span)?),
                None => self.default_value(ty, span)?,
            };
            value.into_iter().for_each(|value| self.add_base(base.class, value, base.offset, &mut parts));
        }
        if self[class].is_polymorphic {
            parts.values.extend(self.marks_of(class, span));
        }
        self.default_fields(class, 0, &mut parts, span)?;
        self.filled(self[class].ty, parts, span)
    }

    /// `Class()`, where no constructor of the user's takes no arguments.
    fn value_initialized(&mut self, class: ClassId, span: Span) -> Checked<ExprId> {
        let (ty, mut parts) = (self[class].ty, Initializer { values: Vec::new(), has_gaps: true });
        if let Some(value) = self.default_value(ty, span)? {
            self.add_part(value, 0, &mut parts);
        }
        self.filled(ty, parts, span)
    }

    /// The value of an object that has no initialiser, or `None` if it is left as it is.
    pub(super) fn default_value(&mut self, ty: Ty, span: Span) -> Checked<Option<ExprId>> {
        let Some(class) = self.as_class(self.innermost_element(ty)) else { return Ok(None) };
        self.complete(class, span)?;
        let is_array = self.as_array(ty).is_some();
        if !is_array && !self.has_implicit_default(class) {
            return self.construct(class, Vec::new(), Allowed::Explicit, span).map(Some);
        }
        // The parts of a trivial class are listed here, where they may be constants.
        if is_array || self.is_trivial(ty, span)? {
            let mut parts = Initializer::default();
            self.nested(span, |cxx| cxx.default_parts(ty, &mut parts, span))?;
            return (!parts.values.is_empty() || parts.has_gaps).then(|| self.filled(ty, parts, span)).transpose();
        }
        let constructor = self.instance(self.implicit_member(class, Special::DefaultConstructor), Vec::new(), span)?;
        self.construct_with(constructor, ty, Vec::new(), Manner::default(), span).map(Some)
    }

    fn default_parts(&mut self, ty: Ty, into: &mut Initializer, span: Span) -> Checked {
        if let Some((element, length)) = self.as_array(ty) {
            return self.default_elements(element, 0, 0..length.unwrap_or(0), into, span);
        }
        let Some(class) = self.as_class(ty) else { return Ok(()) };
        for base in self[class].bases() {
            if let Some(value) = self.default_value(self[base.class].ty, span)? {
                self.add_base(base.class, value, base.offset, into);
            }
        }
        self.default_fields(class, 0, into, span)
    }

    fn default_fields(&mut self, class: ClassId, offset: u32, into: &mut Initializer, span: Span) -> Checked {
        self[class].fields.clone().into_iter().try_for_each(|field| self.add_default(class, field, offset, into, span))
    }

    /// Adds the value of a field that a list does not mention, for an object other than `*this`.
    pub(super) fn add_default(
        &mut self,
        class: ClassId,
        field: Field<'a>,
        offset: u32,
        into: &mut Initializer,
        span: Span,
    ) -> Checked {
        if field.syntax.is_none_or(|syntax| syntax.initializer.is_none()) {
            let value = self.default_field(class, field, span)?;
            value.into_iter().for_each(|value| self.add_field(field, value, offset, into));
            return Ok(());
        }
        let (pointer, first) = (self.pointer_to(self[class].ty), self.c.program.expressions.len());
        let lowered = self.lower_in(pointer, AddressSpace::Private, span)?;
        let this = self.new_object(self.name_at("", span), pointer, lowered);
        let outer = self.frame.this.replace(this);
        let value = self.default_field(class, field, span);
        self.frame.this = outer;
        let is_this =
            |id: tree::ExprId| matches!(self.c.program[id].kind, tree::ExprKind::Variable(own) if own == this.variable);
        if self.c.program.expressions_from(first).any(is_this) {
            let marker = self.constant(Ty::BOOL, 0, span)?.id;
            self.known.placements.insert(marker, Placement::This(this.variable));
            into.values.push((offset, marker));
        }
        value.map(|value| value.into_iter().for_each(|value| self.add_field(field, value, offset, into)))
    }

    /// `offset` is that of the field's class.
    pub(super) fn add_field(&mut self, field: Field<'a>, value: ExprId, offset: u32, into: &mut Initializer) {
        into.has_gaps |= field.bits.is_some();
        self.known.placements.extend(field.bits.map(|bits| (value, Placement::Bits(bits))));
        self.add_part(value, offset + field.offset, into);
    }

    /// An empty base shares its byte with a field, so nothing may be stored for it.
    pub(super) fn add_base(&mut self, base: ClassId, value: ExprId, offset: u32, into: &mut Initializer) {
        if !self[base].is_empty {
            self.add_part(value, offset, into);
        } else if self.c.program[value].has_effects() {
            self.known.placements.insert(value, Placement::Empty);
            into.values.push((offset, value));
        }
    }

    pub(super) fn default_elements(
        &mut self,
        element: Ty,
        offset: u32,
        indices: std::ops::Range<u32>,
        into: &mut Initializer,
        span: Span,
    ) -> Checked {
        let stride = self.lower_complete(element, span).map(|lowered| self.c.types().size(lowered))?;
        for index in indices.clone() {
            let Some(value) = self.default_value(element, span)? else { break };
            if indices.len() > MAX_UNROLLED_ELEMENTS && (self.frame.is_search || self.is_host_pass() && self.will_run())
            {
                let rest = self.default_array(element, indices.len() as u32, span)?;
                into.values.push((offset + index * stride, rest));
                break;
            }
            if indices.len() > MAX_CONSTRUCTED_ELEMENTS as usize {
                let message = format!("too many elements need a constructor: the limit is {MAX_CONSTRUCTED_ELEMENTS}");
                return Err(error(span, message));
            }
            self.add_part(value, offset + index * stride, into);
        }
        Ok(())
    }

    fn default_array(&mut self, element: Ty, length: u32, span: Span) -> Checked<ExprId> {
        let ty = self.array_of(element, Some(length));
        let array = self.made_by(ty, span, |cxx, array| {
            let (first, count) = (cxx.address(array)?, cxx.long(length.into(), span));
            cxx.initialize_elements(first, element, count, None, span)
        })?;
        self.known.placements.insert(array, Placement::InPlace);
        Ok(array)
    }

    /// The value of a field that a constructor or list does not mention.
    pub(super) fn default_field(&mut self, class: ClassId, field: Field<'a>, span: Span) -> Checked<Option<ExprId>> {
        match field.syntax.and_then(|syntax| syntax.initializer.as_ref()) {
            Some(initializer) => self.within(self[class].scope, |cxx| {
                cxx.nested(span, |cxx| {
                    cxx.given(initializer).and_then(|given| cxx.initial_value(field.ty, given, span)).map(Some)
                })
            }),
            None if self[class].is_union() => Ok(None),
            None => self.default_value(field.ty, span),
        }
    }
}
