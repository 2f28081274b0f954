//! Implicit conversions (C99 6.3, OpenCL C 6.4).

use super::Checker;
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::ir::{AddressSpace, Comparison, Conversion};
use crate::opencl::tree::{ExprId, ExprKind, Operator, VariableId};
use crate::opencl::types::{Arithmetic, Qualified, TypeId, TypeKind};
use crate::source::Span;

/// Why a value is converted. It decides the wording of the error if the conversion is not allowed.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assign,
    Initialize,
    Pass,
    Return,
}

/// Whether a pointer into `inner` converts implicitly to a pointer into `outer`.
pub(super) fn encloses(outer: AddressSpace, inner: AddressSpace) -> bool {
    outer == inner || outer == AddressSpace::Generic && inner != AddressSpace::Constant
}

pub(super) fn drops_qualifiers(from: Qualified, to: Qualified) -> bool {
    from.qualifiers.is_const && !to.is_read_only() || from.qualifiers.is_volatile && !to.qualifiers.is_volatile
}

impl Checker<'_> {
    /// The value of an expression: what a place holds, or the address of an array's first element.
    pub fn rvalue(&mut self, id: ExprId) -> ExprId {
        if !self.program.is_place(id) || self.is_error(id) {
            return id;
        }
        let (ty, span) = (self.program[id].ty(), self.span(id));
        match self.types().kind(ty.ty) {
            TypeKind::Array(element, _) => {
                let pointer = self.program.types.pointer_to(ty.with_type(element));
                return self.add(ExprKind::Address(id), pointer, span);
            }
            _ if !self.is_accessible(id) => return self.error_expression(span),
            _ => {}
        }
        if let Some(bits) = self.record_read(id).and_then(|variable| self.program[variable].value) {
            return self.constant(ty.ty, bits, span);
        }
        match &self.program[id].kind {
            ExprKind::CompoundLiteral(_, initializer) if !self.types().is_aggregate(ty.ty) && !initializer.has_gaps => {
                initializer.values[0].1
            }
            _ => self.add(ExprKind::Load(id), ty.ty, span),
        }
    }

    /// Records that this use of a variable, or of a part of it, is only a read. Call it at most once for an expression.
    pub fn record_read(&mut self, id: ExprId) -> Option<VariableId> {
        let ExprKind::Variable(variable) = self.program[self.program.whole_object(id)].kind else { return None };
        self.program.variables[variable.0 as usize].non_read_uses -= 1;
        Some(variable)
    }

    /// Whether a place's type allows loads and stores. If not, reports an error.
    pub(super) fn is_accessible(&mut self, place: ExprId) -> bool {
        let (ty, span) = (self.type_of(place), self.span(place));
        let error = match self.types().kind(ty) {
            TypeKind::Basic(Element::Half) | TypeKind::Vector(Element::Half, _) if !self.dialect.has_half => {
                Diagnostic::error(span, "loading or storing 'half' directly requires cl_khr_fp16")
                    .with_hint("use vload_half and vstore_half")
            }
            TypeKind::Atomic(_) => {
                Diagnostic::error(span, format!("{} cannot be accessed directly", self.describe(place)))
                    .with_hint("use atomic_load, atomic_store, atomic_fetch_add and their kin")
            }
            _ if self.types().is_complete(ty) => {
                self.check_bounds(place);
                return true;
            }
            _ => Diagnostic::error(span, format!("incomplete type {} where a value is required", self.describe(place))),
        };
        self.report(error);
        false
    }

    /// Converts a scalar to `bool`, for use as a condition.
    pub fn condition(&mut self, id: ExprId) -> ExprId {
        let id = self.rvalue(id);
        let (ty, span) = (self.type_of(id), self.span(id));
        if ty == TypeId::ERROR || self.types().arithmetic(ty).is_some() || self.types().pointee(ty).is_some() {
            return self.convert_to_bool(id);
        }
        let mut error = Diagnostic::error(span, format!("a condition must be a scalar, not {}", self.describe(id)));
        if self.types().vector(ty).is_some() {
            error = error.with_hint("use any(...) or all(...) to test the components of a vector");
        }
        self.reject(error)
    }

    pub(super) fn convert_to_bool(&mut self, value: ExprId) -> ExprId {
        let (ty, span) = (self.type_of(value), self.span(value));
        match self.program[value].kind {
            _ if ty == TypeId::ERROR || self.types().same(ty, TypeId::BOOL) => value,
            ExprKind::Convert(Conversion::ZeroExtend, inner) if self.type_of(inner) == TypeId::BOOL => inner,
            _ => self.compare_with_zero(value, false, TypeId::BOOL, span),
        }
    }

    pub(super) fn compare_with_zero(&mut self, value: ExprId, equal: bool, result: TypeId, span: Span) -> ExprId {
        let comparison = match (self.types().lane_type(self.type_of(value)).is_float(), equal) {
            (true, true) => Comparison::FEq,
            (true, false) => Comparison::FNe,
            (false, true) => Comparison::Eq,
            (false, false) => Comparison::Ne,
        };
        let zero = self.zero_like(value);
        self.add(ExprKind::Binary(Operator::Compare { comparison, swapped: false }, value, zero), result, span)
    }

    /// Zero in the type of a scalar, vector or pointer.
    pub(super) fn zero_like(&mut self, value: ExprId) -> ExprId {
        let (ty, span) = (self.type_of(value), self.span(value));
        let Some((element, _)) = self.types().vector(ty) else { return self.constant(ty, 0, span) };
        let zero = self.constant(TypeId::of(element), 0, span);
        self.add(ExprKind::Splat(zero), ty, span)
    }

    /// Converts each lane of a scalar or vector.
    pub(super) fn convert(&mut self, value: ExprId, to: Element) -> ExprId {
        let Some((from, lanes)) = self.types().numeric(self.type_of(value)) else { return value };
        let conversion = match (from.is_float(), to.is_float()) {
            _ if from == to => return value,
            _ if to == Element::Bool => return self.convert_to_bool(value),
            (true, true) => Conversion::FloatResize,
            (true, false) if to.is_signed_integer() => Conversion::FloatToSigned,
            (true, false) => Conversion::FloatToUnsigned,
            (false, true) if from == Element::Bool => {
                let integer = self.convert(value, Element::Int);
                return self.convert(integer, to);
            }
            (false, true) if from.is_signed_integer() => Conversion::SignedToFloat,
            (false, true) => Conversion::UnsignedToFloat,
            _ if to.width() == from.width() => {
                let ty = self.numeric_type(to, lanes);
                return self.retype(value, ty);
            }
            _ if to.width() < from.width() => Conversion::Truncate,
            _ if from.is_signed_integer() => Conversion::SignExtend,
            _ => Conversion::ZeroExtend,
        };
        let ty = self.numeric_type(to, lanes);
        self.add(ExprKind::Convert(conversion, value), ty, self.span(value))
    }

    /// The integer promotion of a scalar. Anything else stays as it is.
    pub(super) fn promote(&mut self, value: ExprId) -> ExprId {
        self.types().arithmetic(self.type_of(value)).map_or(value, |element| self.convert(value, element.promoted()))
    }

    pub(super) fn retype(&mut self, value: ExprId, ty: TypeId) -> ExprId {
        if self.type_of(value) == ty { value } else { self.add(ExprKind::Retype(value), ty, self.span(value)) }
    }

    /// Converts a scalar to a scalar or vector, or a vector to one of the same length.
    pub(super) fn widen(&mut self, value: ExprId, element: Element, lanes: u8) -> ExprId {
        let converted = self.convert(value, element);
        if lanes == 1 || self.types().arithmetic(self.type_of(converted)).is_none() {
            return converted;
        }
        let ty = self.numeric_type(element, lanes);
        self.add(ExprKind::Splat(converted), ty, self.span(value))
    }

    /// Converts as an assignment or a cast does, where `true` sets all the bits of a vector (OpenCL C 6.4.2).
    pub(super) fn convert_scalar(&mut self, mut value: ExprId, element: Element, lanes: u8) -> ExprId {
        if lanes > 1 && self.types().same(self.type_of(value), TypeId::BOOL) {
            value = self.add(ExprKind::Convert(Conversion::SignExtend, value), TypeId::INT, self.span(value));
        }
        self.widen(value, element, lanes)
    }

    /// Whether it is 0 or `(void *)0`.
    pub(super) fn is_null(&self, value: ExprId) -> bool {
        let (types, ty) = (self.types(), self.type_of(value));
        let is_untyped = types.pointee(ty).map_or(types.integer(ty).is_some(), |pointee| types.is_void(pointee.ty));
        is_untyped && self.program.constant(value) == Some(0)
    }

    /// Converts a null constant or a pointer to a pointer type whose address space it may be cast to.
    pub(super) fn convert_pointer(&mut self, value: ExprId, to: TypeId) -> ExprId {
        if self.program.constant(value) == Some(0) {
            self.constant(to, 0, self.span(value))
        } else if self.types().lane_type(self.type_of(value)) == self.types().lane_type(to) {
            self.retype(value, to)
        } else {
            self.add(ExprKind::Convert(Conversion::AddressSpace, value), to, self.span(value))
        }
    }

    /// Converts as if by assignment.
    pub fn coerce(&mut self, id: ExprId, to: TypeId, purpose: Purpose) -> ExprId {
        let value = self.rvalue(id);
        let (from, span) = (self.type_of(value), self.span(value));
        if from == TypeId::ERROR || to == TypeId::ERROR {
            return self.error_expression(span);
        }
        if self.types().same(from, to) && !self.types().is_void(to) {
            return value;
        }
        let is_arithmetic = self.types().arithmetic(from).is_some();
        match (self.types().kind(to), self.types().kind(from)) {
            (TypeKind::Basic(Element::Bool), TypeKind::Pointer(_)) => self.convert_to_bool(value),
            (TypeKind::Basic(element), _) if is_arithmetic && element.is_arithmetic() => self.convert(value, element),
            (TypeKind::Vector(element, lanes), _) if is_arithmetic => self.convert_scalar(value, element, lanes),
            (TypeKind::Basic(element), _) if self.converts_to_opaque(value, element) => {
                let bits = self.convert(value, Element::UInt);
                self.retype(bits, to)
            }
            (TypeKind::Pointer(_), _) if self.is_null(value) => self.constant(to, 0, span),
            (TypeKind::Pointer(target), TypeKind::Pointer(source)) => {
                self.coerce_pointer(value, source, to, target, purpose)
            }
            _ => self.reject(self.incompatible(value, to, purpose)),
        }
    }

    /// Whether an integer may convert to `sampler_t`, or is the 0 that converts to `event_t`.
    pub(super) fn converts_to_opaque(&self, value: ExprId, to: Element) -> bool {
        self.types().integer(self.type_of(value)).is_some()
            && (to == Element::Sampler || to == Element::Event && self.is_null(value))
    }

    fn coerce_pointer(
        &mut self,
        value: ExprId,
        source: Qualified,
        to: TypeId,
        target: Qualified,
        purpose: Purpose,
    ) -> ExprId {
        let (types, span) = (self.types(), self.span(value));
        let nested_spaces = types.pointee(source.ty).zip(types.pointee(target.ty)).map(|(a, b)| (a.space(), b.space()));
        if !encloses(target.space(), source.space()) || nested_spaces.is_some_and(|(a, b)| a != b) {
            let message = format!("{} changes the address space of the pointer", self.phrase(value, to, purpose));
            return self.reject(self.with_space_hint(Diagnostic::error(span, message), source, target));
        }
        if !types.compatible(source.ty, target.ty) && !types.is_void(source.ty) && !types.is_void(target.ty) {
            self.warn(span, format!("incompatible pointer types {}", self.phrase(value, to, purpose)));
        } else if drops_qualifiers(source, target) {
            self.warn(span, format!("{} discards qualifiers", self.phrase(value, to, purpose)));
        }
        self.convert_pointer(value, to)
    }

    fn phrase(&self, value: ExprId, to: TypeId, purpose: Purpose) -> String {
        let (from, to) = (self.describe(value), self.types().describe(to));
        match purpose {
            Purpose::Assign => format!("assigning to {to} from {from}"),
            Purpose::Initialize => format!("initializing {to} with an expression of type {from}"),
            Purpose::Pass => format!("passing {from} to a parameter of type {to}"),
            Purpose::Return => format!("returning {from} from a function with result type {to}"),
        }
    }

    #[cold]
    fn incompatible(&self, value: ExprId, to: TypeId, purpose: Purpose) -> Diagnostic {
        let message = format!("incompatible types {}", self.phrase(value, to, purpose));
        let hint = self.conversion_hint(self.type_of(value), to);
        Diagnostic { hint, ..Diagnostic::error(self.span(value), message) }
    }
}
