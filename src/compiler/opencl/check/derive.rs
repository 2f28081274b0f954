//! Building types: pointers, arrays, qualifiers and typedefs, and which of them the language allows.

use super::{Attribute, Checker, Declaration, Meaning, Name};
use crate::builtins::{Access, Element};
use crate::diagnostic::Diagnostic;
use crate::opencl::limits::{MAX_NESTING, MAX_OBJECT_BYTES};
use crate::opencl::tree::ExprId;
use crate::opencl::types::{Alias, Qualified, Qualifiers, TypeId, TypeKind};
use crate::source::Span;

impl Checker<'_> {
    pub fn qualify(&mut self, mut ty: Qualified, added: Qualifiers, span: Span) -> Qualified {
        let own = &mut ty.qualifiers;
        if own.space.zip(added.space).is_some_and(|(own, added)| own != added) {
            self.error(span, "multiple address spaces specified for type");
        }
        own.space = added.space.or(own.space);
        own.is_const |= added.is_const;
        own.is_volatile |= added.is_volatile;
        own.is_restrict |= added.is_restrict;
        let element = self.types().innermost_element(ty.ty);
        if added.is_restrict && ty.ty != TypeId::ERROR && self.types().pointee(element).is_none() {
            let error =
                Diagnostic::error(span, format!("restrict requires a pointer, not {}", self.types().describe(ty.ty)));
            self.report(error.with_hint("write it after the '*'"));
        }
        ty
    }

    pub fn with_access(&mut self, ty: TypeId, access: Access, span: Span) -> TypeId {
        match self.types().kind(ty) {
            TypeKind::Basic(Element::Image(..)) if access == Access::ReadWrite && self.dialect.version < 200 => {
                self.error(span, "a 'read_write' image needs -cl-std=CL2.0 or -cl-std=CL3.0");
            }
            TypeKind::Basic(Element::Image(_, own)) if own == access => return ty,
            TypeKind::Basic(Element::Image(kind, _)) => return self.numeric_type(Element::Image(kind, access), 1),
            TypeKind::Error => {}
            _ => {
                let error = Diagnostic::error(span, "only an image can have an access qualifier");
                self.report(error.with_hint("a buffer that is only read is 'const'"));
            }
        }
        TypeId::ERROR
    }

    /// Gives `ty` back, or reports that the device does not support it.
    pub fn supported(&mut self, ty: TypeId, span: Span) -> TypeId {
        let needed = match self.types().kind(ty) {
            TypeKind::Basic(Element::Double) | TypeKind::Vector(Element::Double, _) if !self.dialect.has_double => {
                "cl_khr_fp64"
            }
            TypeKind::Basic(Element::Image(..)) if !self.dialect.target.images => "image support",
            _ => return ty,
        };
        self.error(span, format!("{} requires {needed}, which this device does not have", self.types().describe(ty)));
        TypeId::ERROR
    }

    fn is_image_or_sampler(&self, ty: TypeId) -> bool {
        matches!(self.types().kind(ty), TypeKind::Basic(Element::Image(..) | Element::Sampler))
    }

    pub fn pointer_to(&mut self, pointee: Qualified, span: Span) -> TypeId {
        if self.is_image_or_sampler(pointee.ty) {
            self.error(span, format!("a pointer to {} is invalid in OpenCL", self.types().describe(pointee.ty)));
            return TypeId::ERROR;
        }
        if !self.may_derive_from(pointee.ty, span) {
            return TypeId::ERROR;
        }
        let space = pointee.qualifiers.space.unwrap_or(self.dialect.default_pointee_space());
        self.program.types.pointer_to(pointee.in_space(space))
    }

    /// Whether one more pointer or dimension may be added to `ty`.
    fn may_derive_from(&mut self, ty: TypeId, span: Span) -> bool {
        self.limit(self.types().depth(ty) + 1, MAX_NESTING as usize, "pointers and dimensions in this type", span);
        !self.is_stopped()
    }

    /// The length of an array, or `None` after an error.
    pub fn array_length(&mut self, id: ExprId) -> Option<i128> {
        let value = self.rvalue(id);
        if self.types().integer(self.type_of(value)).is_some() && self.integer_value(value).is_none() {
            let hint =
                "use a constant or a macro; for local memory that the host sizes, take a 'local' pointer argument";
            self.report(
                Diagnostic::error(self.span(value), "variable length arrays are not supported in OpenCL")
                    .with_hint(hint),
            );
            return None;
        }
        self.integer_constant(value, "the size of an array")
    }

    pub fn array_of(&mut self, element: TypeId, length: Option<i128>, span: Span) -> TypeId {
        if !self.may_derive_from(element, span) {
            return TypeId::ERROR;
        }
        let (types, count) = (self.types(), length.unwrap_or(0));
        let message = match element {
            TypeId::ERROR => return element,
            _ if !types.is_complete(element) => {
                format!("array has incomplete element type {}", types.describe(element))
            }
            _ if self.is_image_or_sampler(element) => {
                format!("an array of {} is invalid in OpenCL", types.describe(element))
            }
            _ if count < 0 => "array size is negative".to_owned(),
            _ if count * i128::from(types.size(element).max(1)) > MAX_OBJECT_BYTES.into() => {
                format!("array is too large: the limit is {MAX_OBJECT_BYTES} bytes")
            }
            _ => return self.program.types.intern(TypeKind::Array(element, length.map(|length| length as u32))),
        };
        self.error(span, message);
        TypeId::ERROR
    }

    pub fn declare_typedef(&mut self, name: Name, declaration: &Declaration) {
        let (ty, text) = (declaration.ty, self.text(name.symbol));
        let is_plain = ty.qualifiers == Qualifiers::default();
        let alias = if is_plain { Alias::Typedef(text) } else { Alias::QualifiedTypedef(text, ty.ty) };
        let alias = self.program.types.alias(ty.ty, alias, Attribute::alignment(&declaration.attributes));
        if let Some(previous) = self.scopes.find_here(name.symbol) {
            self.scopes.note(name, super::Fact::Redeclares(previous.name.span));
            match previous.meaning {
                Meaning::Typedef(own) if self.types().same(own.ty, ty.ty) && own.qualifiers == ty.qualifiers => {}
                Meaning::Typedef(own) if own.ty == TypeId::ERROR || ty.ty == TypeId::ERROR => {}
                _ => self.report_redefinition(name, previous.name.span, " as a different type"),
            }
        }
        if let Some(values) = self.enumerations.get(&ty.ty).cloned() {
            self.enumerations.insert(alias, values);
        }
        self.scopes.bind(name, Meaning::Typedef(ty.with_type(alias)));
    }

    /// Whether a variable, parameter or field (`what`) may have this type. If not, reports an error.
    pub(super) fn is_storable(&mut self, ty: TypeId, what: &str, span: Span) -> bool {
        let element = self.types().numeric(self.types().innermost_element(ty));
        let error = if !self.dialect.has_half && element.is_some_and(|(element, _)| element == Element::Half) {
            Diagnostic::error(span, format!("a {what} of type {} requires cl_khr_fp16", self.types().describe(ty)))
                .with_hint("keep 'half' in buffers, and use vload_half and vstore_half")
        } else if !self.types().is_complete(ty) && !matches!(self.types().kind(ty), TypeKind::Array(..)) {
            Diagnostic::error(span, format!("{what} has incomplete type {}", self.types().describe(ty)))
        } else {
            return true;
        };
        self.report(error);
        false
    }
}
