//! Value constructors: `f32(x)`, `vec3(x, yz)`, `array(a, b)`, `Particle()`.

use super::Checker;
use super::convert::join;
use super::names::Generator;
use crate::source::Span;
use crate::wgsl::limits::MAX_LISTED_ELEMENTS;
use crate::wgsl::tree::{ExprId, ExprKind};
use crate::wgsl::types::{Count, Facts, Scalar, Type, TypeId};

impl Checker<'_> {
    /// The type that `vec3(…)`, `mat2x2(…)` or `array(…)` takes from its arguments.
    pub(super) fn infer(&mut self, generator: Generator, arguments: &[ExprId], span: Span) -> Option<TypeId> {
        let is_constant = self.are_constant(arguments);
        let scalar = |least| {
            let scalar =
                arguments.iter().try_fold(least, |all, &it| match self.module.types.scalar(self.type_of(it))? {
                    // An abstract integer does not convert to a bool, but no argument was one.
                    first if it == arguments[0] && least == Scalar::AbstractInt => Some(first),
                    scalar => join(all, scalar),
                })?;
            Some(if is_constant { scalar } else { scalar.concrete() })
        };
        let ty = match generator {
            Generator::Vector(size) => scalar(Scalar::AbstractInt).map(|scalar| Type::Vector(scalar, size)),
            _ if arguments.is_empty() => {
                return self.fail(span, "with no values, this needs its type in a template list");
            }
            Generator::Matrix(columns, rows) => {
                scalar(Scalar::AbstractFloat).map(|scalar| Type::Matrix { scalar, columns, rows })
            }
            _ => match self.common_type(arguments) {
                Some(element) => return self.array(element, Count::Fixed(arguments.len() as u32), span),
                None => None,
            },
        };
        match ty {
            Some(ty) => Some(self.id(ty)),
            None => {
                let message = format!("no one type suits all of these values: {}", self.type_list(arguments));
                self.fail_with_hint(
                    span,
                    &message,
                    "WGSL converts nothing implicitly: write `f32(x)`, `i32(x)` or `u32(x)`",
                )
            }
        }
    }

    pub(super) fn construct(&mut self, ty: TypeId, mut arguments: Vec<ExprId>, span: Span) -> Option<ExprId> {
        self.refuse(ty, Facts::NOT_A_VALUE, "a value", span)?;
        let (Some(&first), given) = (arguments.first(), arguments.len()) else {
            let zero = self.zero(ty);
            return Some(self.constant(zero, ty, span));
        };
        let scalar = self.module.types.scalar(ty).unwrap_or(Scalar::Bool);
        let is_conversion = given == 1 && self.with_scalar(self.type_of(first), scalar) == ty;
        let types = &self.module.types;
        let wanted: Option<Vec<TypeId>> = match types[ty] {
            Type::Struct(_) => Some(types.members(ty).iter().map(|member| member.ty).collect()),
            Type::Array(..) if given > MAX_LISTED_ELEMENTS => {
                return self.fail(span, &format!("there are too many elements: the limit is {MAX_LISTED_ELEMENTS}"));
            }
            Type::Array(element, count) => (count == Count::Fixed(given as u32)).then(|| vec![element; given]),
            _ if is_conversion => {
                return self.add(ExprKind::Convert(first), ty, span);
            }
            Type::Vector(_, size) => {
                let sizes = arguments.iter().map(|&it| Some(self.module.types.lanes(self.type_of(it))?.1));
                let sizes = sizes.collect::<Option<Vec<_>>>().filter(|_| given <= 4);
                let sizes = sizes.filter(|sizes| sizes == &[1] || sizes.iter().sum::<u8>() == size);
                sizes.map(|sizes| sizes.into_iter().map(|size| scalar.vector(size)).collect())
            }
            Type::Matrix { columns, rows, .. } if given == usize::from(columns) => {
                Some(vec![scalar.vector(rows); given])
            }
            Type::Matrix { columns, rows, .. } if given == usize::from(columns * rows) => {
                Some(vec![scalar.id(); given])
            }
            _ => None,
        };
        let name = self.name(ty);
        let Some(wanted) = wanted.filter(|wanted| wanted.len() == given) else {
            let values =
                if given > 16 { format!("{given} values") } else { format!("({})", self.type_list(&arguments)) };
            return self.fail(span, &format!("{name} cannot be made from {values}"));
        };
        let what = format!("this part of {name}");
        for (argument, wanted) in arguments.iter_mut().zip(wanted) {
            *argument = self.coerce(*argument, wanted, &what)?;
        }
        self.add(ExprKind::Construct(arguments), ty, span)
    }

    pub(super) fn type_list(&self, values: &[ExprId]) -> String {
        let mut names: Vec<_> = values.iter().map(|&value| self.name(self.type_of(value))).collect();
        if names.len() > 16 {
            names.dedup();
            names.truncate(16);
        }
        names.join(", ")
    }
}
