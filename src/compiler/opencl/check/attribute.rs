//! GNU attributes: what each means, and those that change a type.

use super::Checker;
use crate::builtins::Element;
use crate::ir::{InlineHint, UnrollHint};
use crate::opencl::limits::MAX_ALIGNMENT;
use crate::opencl::syntax::KnownAttribute;
use crate::opencl::tree::ExprId;
use crate::opencl::types::TypeId;
use crate::source::Span;

/// What `aligned` with no argument means.
const DEFAULT_ALIGNMENT: u32 = 16;

/// Attributes that clang knows and that change nothing here.
const IGNORED: &str = "amdgpu_flat_work_group_size amdgpu_num_sgpr amdgpu_num_vgpr amdgpu_waves_per_eu annotate \
    artificial cold const convergent deprecated endian fallthrough flatten format gnu_inline hot may_alias nodebug \
    noduplicate nonnull nosvm nothrow optnone pure target unused used visibility warn_unused_result weak";

#[derive(Clone)]
pub struct Attribute {
    pub kind: AttributeKind,
    pub span: Span,
}

#[derive(Clone, PartialEq)]
pub enum AttributeKind {
    Aligned(u32),
    Packed,
    Overloadable,
    NoReturn,
    Inline(InlineHint),
    RequiredWorkGroupSize([u32; 3]),
    WorkGroupSizeHint([u32; 3]),
    RequiredSubGroupSize(u32),
    VectorTypeHint,
    VectorLanes(u32),
    VectorBytes(u32),
    Unroll(UnrollHint),
    /// The text within one `__attribute__((…))`.
    Spelling(String),
}

impl Attribute {
    pub(super) fn alignment(attributes: &[Attribute]) -> Option<u32> {
        attributes
            .iter()
            .filter_map(|it| if let AttributeKind::Aligned(align) = it.kind { Some(align) } else { None })
            .max()
    }

    pub(super) fn has(attributes: &[Attribute], kind: AttributeKind) -> bool {
        attributes.iter().any(|attribute| attribute.kind == kind)
    }
}

impl Checker<'_> {
    /// `name` is for messages. Gives `None` after an error.
    pub fn attribute(
        &mut self,
        known: KnownAttribute,
        name: &str,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<Attribute> {
        use {AttributeKind as Kind, KnownAttribute as Known};
        let kind = match known {
            Known::Aligned if arguments.is_empty() => Kind::Aligned(DEFAULT_ALIGNMENT),
            Known::Aligned => self.counts(name, arguments, span).and_then(|[align]| self.alignment(align, span))?,
            Known::Packed => Kind::Packed,
            Known::Overloadable => Kind::Overloadable,
            Known::NoReturn => Kind::NoReturn,
            Known::AlwaysInline => Kind::Inline(InlineHint::Always),
            Known::NoInline => Kind::Inline(InlineHint::Never),
            Known::RequiredWorkGroupSize => Kind::RequiredWorkGroupSize(self.counts(name, arguments, span)?),
            Known::WorkGroupSizeHint => Kind::WorkGroupSizeHint(self.counts(name, arguments, span)?),
            Known::RequiredSubGroupSize => Kind::RequiredSubGroupSize(self.counts::<1>(name, arguments, span)?[0]),
            Known::VectorTypeHint => Kind::VectorTypeHint,
            Known::ExtVectorType => Kind::VectorLanes(self.counts::<1>(name, arguments, span)?[0]),
            Known::VectorSize => Kind::VectorBytes(self.counts::<1>(name, arguments, span)?[0]),
            Known::UnrollHint if arguments.is_empty() => Kind::Unroll(UnrollHint::Full),
            Known::UnrollHint => {
                let [count] = self.counts(name, arguments, span)?;
                Kind::Unroll(UnrollHint::By(count.try_into().unwrap_or(u16::MAX)))
            }
        };
        Some(Attribute { kind, span })
    }

    /// Warns of an attribute that has no effect here, unless clang knows it.
    pub fn ignore_attribute(&mut self, name: &str, span: Span) {
        if !IGNORED.split(' ').any(|ignored| ignored == name) {
            self.warn(span, format!("unknown attribute '{name}' ignored"));
        }
    }

    pub fn check_vector_type_hint(&mut self, ty: TypeId, span: Span) {
        if ty != TypeId::ERROR && self.types().numeric(ty).is_none_or(|(element, _)| element == Element::Bool) {
            self.error(
                span,
                format!("'vec_type_hint' takes a number or vector type, not {}", self.types().describe(ty)),
            );
        }
    }

    /// Exactly `N` positive constants.
    fn counts<const N: usize>(&mut self, name: &str, arguments: &[ExprId], span: Span) -> Option<[u32; N]> {
        if arguments.len() != N {
            self.error(span, format!("'{name}' takes {N} argument{}", if N == 1 { "" } else { "s" }));
            return None;
        }
        let mut counts = [0; N];
        for (count, &argument) in counts.iter_mut().zip(arguments) {
            let value = self.integer_constant(argument, &format!("an argument of '{name}'"))?;
            *count = u32::try_from(value).unwrap_or(0);
            if *count == 0 {
                self.error(self.span(argument), format!("an argument of '{name}' must be from 1 to {}", u32::MAX));
                return None;
            }
        }
        Some(counts)
    }

    fn alignment(&mut self, align: u32, span: Span) -> Option<AttributeKind> {
        let is_valid = align.is_power_of_two() && align <= MAX_ALIGNMENT;
        if !is_valid {
            self.error(span, format!("an alignment must be a power of 2, up to {MAX_ALIGNMENT}"));
        }
        is_valid.then_some(AttributeKind::Aligned(align))
    }

    /// `ty`, or the vector of it that an attribute asks for.
    pub fn vectorized(&mut self, ty: TypeId, attributes: &[Attribute]) -> TypeId {
        let lanes = |attribute: &Attribute| match attribute.kind {
            AttributeKind::VectorLanes(lanes) => Some((lanes, attribute.span)),
            AttributeKind::VectorBytes(bytes) => Some((bytes / self.types().size(ty).max(1), attribute.span)),
            _ => None,
        };
        match (attributes.iter().find_map(lanes), self.types().arithmetic(ty)) {
            (None, _) => ty,
            (Some((lanes @ (2..=4 | 8 | 16), _)), Some(element)) if element != Element::Bool => {
                self.numeric_type(element, lanes as u8)
            }
            (Some((_, span)), _) => {
                self.error(span, "a vector must be of 2, 3, 4, 8 or 16 numbers");
                TypeId::ERROR
            }
        }
    }
}
