//! Casts, vector literals and reinterpretation.

use super::Checker;
use super::convert::encloses;
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::ir::Conversion;
use crate::opencl::tree::{ExprId, ExprKind, Initializer};
use crate::opencl::types::{Arithmetic, TypeId, TypeKind};
use crate::source::Span;

impl Checker<'_> {
    pub fn cast(&mut self, operand: ExprId, to: TypeId, span: Span) -> ExprId {
        let value = self.rvalue(operand);
        if self.is_error(value) || to == TypeId::ERROR {
            return self.error_expression(span);
        }
        if !self.dialect.has_half && self.types().numeric(to).is_some_and(|(element, _)| element == Element::Half) {
            return self.invalid(span, "casting to 'half' requires cl_khr_fp16");
        }
        let is_union = matches!(self.types().kind(to), TypeKind::Record(id) if self.types().record(id).is_union);
        let result = self.cast_value(value, to).or_else(|| {
            let float = is_union.then(|| self.demote(value, "the union has no 'double'"))?;
            self.cast_value(float, to)
        });
        match result {
            Some(result) if self.is_error(result) => result,
            Some(result) => {
                let result = self.retype(result, to);
                self.make_explicit(result);
                self.program[result].span = span;
                result
            }
            None => self.reject(self.invalid_cast(value, to, span)),
        }
    }

    fn cast_value(&mut self, value: ExprId, to: TypeId) -> Option<ExprId> {
        let (types, from) = (self.types(), self.type_of(value));
        let (is_arithmetic, is_integer) = (types.arithmetic(from).is_some(), types.integer(from).is_some());
        Some(match (types.kind(to), types.kind(from)) {
            (TypeKind::Basic(Element::Void), _) => value,
            _ if types.same(from, to) => value,
            (TypeKind::Basic(element), _) if is_arithmetic && element.is_arithmetic() => self.convert(value, element),
            (TypeKind::Vector(element, lanes), _) if is_arithmetic => self.convert_scalar(value, element, lanes),
            (TypeKind::Basic(element), _) if self.converts_to_opaque(value, element) => {
                self.convert(value, Element::UInt)
            }
            (TypeKind::Basic(Element::Bool), TypeKind::Pointer(_)) => self.convert_to_bool(value),
            (TypeKind::Basic(element), TypeKind::Pointer(_)) if element.is_integer() => {
                let address = self.pointer_to_integer(value);
                self.convert(address, element)
            }
            (TypeKind::Record(id), _) if types.record(id).is_union => {
                types.record(id).fields.iter().find(|field| types.same(field.ty.ty, from))?;
                let initializer = Initializer { values: vec![(0, value)], has_gaps: true };
                let union = self.temporary(to.into(), initializer, self.span(value));
                self.rvalue(union)
            }
            (TypeKind::Pointer(_), _) if self.is_null(value) => self.convert_pointer(value, to),
            (TypeKind::Pointer(_), _) if is_integer => self.integer_to_pointer(value, to),
            (TypeKind::Pointer(a), TypeKind::Pointer(b))
                if encloses(a.space(), b.space()) || encloses(b.space(), a.space()) =>
            {
                self.convert_pointer(value, to)
            }
            _ => return None,
        })
    }

    pub(super) fn pointer_to_integer(&mut self, pointer: ExprId) -> ExprId {
        let (ty, span) = (TypeId::of(self.types().size_element()), self.span(pointer));
        match self.absolute_address(pointer) {
            // The old spelling of `offsetof`.
            Some(address) => self.constant(ty, address, span),
            None => self.add(ExprKind::Convert(Conversion::PointerToInteger, pointer), ty, span),
        }
    }

    pub(super) fn integer_to_pointer(&mut self, integer: ExprId, to: TypeId) -> ExprId {
        let address = self.convert(integer, self.types().size_element());
        self.add(ExprKind::Convert(Conversion::IntegerToPointer, address), to, self.span(integer))
    }

    #[cold]
    fn invalid_cast(&self, value: ExprId, to: TypeId, span: Span) -> Diagnostic {
        let (types, from) = (self.types(), self.type_of(value));
        let (source, target) = (types.describe(from), types.describe(to));
        if let (Some(from), Some(to)) = (types.pointee(from), types.pointee(to)) {
            let message = format!("casting {source} to {target} changes the address space of the pointer");
            return self.with_space_hint(Diagnostic::error(span, message), from, to);
        }
        let error = Diagnostic::error(span, format!("cannot cast {source} to {target}"));
        Diagnostic { hint: self.conversion_hint(from, to), ..error }
    }

    /// `(float4)(a, b)`. With one part it is a cast, except that `true` becomes 1, as in clang.
    pub fn vector_literal(&mut self, ty: TypeId, parts: Vec<ExprId>, span: Span) -> ExprId {
        let ([only], Some((element, _))) = (&parts[..], self.types().vector(ty)) else {
            return self.vector(ty, parts, span);
        };
        let value = self.rvalue(*only);
        let is_scalar = self.types().arithmetic(self.type_of(value)).is_some();
        let value = if is_scalar { self.convert(value, element) } else { value };
        self.cast(value, ty, span)
    }

    /// A vector made of scalars and of vectors of its own element.
    pub(super) fn vector(&mut self, ty: TypeId, mut parts: Vec<ExprId>, span: Span) -> ExprId {
        let Some((element, lanes)) = self.types().vector(ty) else { return self.error_expression(span) };
        let mut count = 0;
        for part in &mut parts {
            match self.types().vector(self.type_of(*part)) {
                Some((own, own_lanes)) if own == element => {
                    *part = self.rvalue(*part);
                    count += usize::from(own_lanes);
                }
                _ => {
                    *part = self.coerce(*part, TypeId::of(element), super::Purpose::Initialize);
                    count += 1;
                }
            }
        }
        if parts.iter().any(|&part| self.is_error(part)) {
            return self.error_expression(span);
        }
        if count != usize::from(lanes) {
            let (amount, name) = (if count < lanes.into() { "few" } else { "many" }, self.types().describe(ty));
            return self.invalid(span, format!("too {amount} elements for {name}: expected {lanes}, have {count}"));
        }
        self.add(ExprKind::Vector(parts.into()), ty, span)
    }

    /// `as_type`.
    pub fn reinterpret(&mut self, operand: ExprId, to: TypeId, span: Span) -> ExprId {
        let mut value = self.rvalue(operand);
        if self.is_error(value) || to == TypeId::ERROR {
            return self.error_expression(span);
        }
        if self.types().size(to) == 4 {
            value = self.demote(value, "a double cannot be reinterpreted as 4 bytes");
        }
        let from = self.type_of(value);
        match self.types().kind(from) {
            TypeKind::Pointer(_) => value = self.pointer_to_integer(value),
            TypeKind::Basic(Element::Bool) => value = self.convert(value, Element::UChar),
            TypeKind::Basic(Element::Sampler) => value = self.retype(value, TypeId::INT),
            _ => {}
        }
        let types = self.types();
        let is_number = |ty| types.numeric(ty).is_some_and(|(element, _)| element != Element::Bool);
        if is_number(self.type_of(value)) && is_number(to) && types.size(from) == types.size(to) {
            return self.add(ExprKind::Reinterpret(value), to, span);
        }
        let [from, to] = [from, to].map(|ty| format!("{} ({} bytes)", types.describe(ty), types.size(ty)));
        self.invalid(span, format!("cannot reinterpret {from} as {to}: both must be numbers or vectors of one size"))
    }
}
