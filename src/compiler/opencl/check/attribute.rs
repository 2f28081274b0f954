//! GNU attributes: what each means, and those that change a type.

use super::Checker;
use crate::compiler::builtins::Element;
use crate::compiler::ir::{InlineHint, UnrollHint};
use crate::compiler::opencl::limits::MAX_ALIGNMENT;
use crate::compiler::opencl::tree::ExprId;
use crate::compiler::opencl::types::TypeId;
use crate::compiler::source::Span;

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

    /// Whether an attribute's arguments mean nothing here, and need not be expressions.
    pub fn is_ignored(name: &str) -> bool {
        IGNORED.split(' ').any(|ignored| ignored == name)
    }
}

type Reader = fn(&mut Checker, &str, &[ExprId], Span) -> Option<AttributeKind>;

fn reader(name: &str) -> Option<Reader> {
    use AttributeKind::*;
    Some(match name {
        "aligned" => |checker, name, arguments, span| match arguments {
            [] => Some(Aligned(DEFAULT_ALIGNMENT)),
            _ => checker.counts(name, arguments, span).and_then(|[align]| checker.alignment(align, span)),
        },
        "packed" => |_, _, _, _| Some(Packed),
        "overloadable" => |_, _, _, _| Some(Overloadable),
        "noreturn" => |_, _, _, _| Some(NoReturn),
        "always_inline" => |_, _, _, _| Some(Inline(InlineHint::Always)),
        "noinline" => |_, _, _, _| Some(Inline(InlineHint::Never)),
        "reqd_work_group_size" => {
            |checker, name, sizes, span| checker.counts(name, sizes, span).map(RequiredWorkGroupSize)
        }
        "work_group_size_hint" => |checker, name, sizes, span| checker.counts(name, sizes, span).map(WorkGroupSizeHint),
        "intel_reqd_sub_group_size" => {
            |checker, name, size, span| checker.counts(name, size, span).map(|[n]| RequiredSubGroupSize(n))
        }
        "ext_vector_type" => |checker, name, lanes, span| checker.counts(name, lanes, span).map(|[n]| VectorLanes(n)),
        "vector_size" => |checker, name, bytes, span| checker.counts(name, bytes, span).map(|[n]| VectorBytes(n)),
        "opencl_unroll_hint" => |checker, name, count, span| match count {
            [] => Some(Unroll(UnrollHint::Full)),
            _ => checker.counts(name, count, span).map(|[n]| Unroll(UnrollHint::By(n))),
        },
        _ => return None,
    })
}

/// Whether an attribute has an effect here, and its arguments are expressions.
pub fn takes_expressions(name: &str) -> bool {
    reader(name).is_some()
}

impl Checker<'_> {
    pub fn attribute(&mut self, name: &str, arguments: &[ExprId], span: Span) -> Option<Attribute> {
        let reader = reader(name);
        if reader.is_none() && !Attribute::is_ignored(name) {
            self.warn(span, format!("unknown attribute '{name}' ignored"));
        }
        Some(Attribute { kind: reader?(self, name, arguments, span)?, span })
    }

    pub fn vector_type_hint(&mut self, ty: TypeId, span: Span) -> Attribute {
        if ty != TypeId::ERROR && self.types().numeric(ty).is_none_or(|(element, _)| element == Element::Bool) {
            self.error(
                span,
                format!("'vec_type_hint' takes a number or vector type, not {}", self.types().describe(ty)),
            );
        }
        Attribute { kind: AttributeKind::VectorTypeHint, span }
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
