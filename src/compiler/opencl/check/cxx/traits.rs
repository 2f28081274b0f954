//! The traits of types that the standard library cannot write in C++, such as `__is_base_of`.

use super::fit::Allowed;
use super::initialize::Given;
use super::{Arg, Checked, Cxx, Kind, Operand, Ty, Value, error};
use crate::opencl::cxx::syntax::Argument;
use crate::preprocess::Punct;
use crate::source::Span;

impl<'a> Cxx<'a> {
    pub(super) fn type_trait(&mut self, name: &str, arguments: &'a [Argument<'a>], span: Span) -> Checked<Value> {
        let mut types = Vec::new();
        for argument in self.template_arguments(arguments)? {
            match argument {
                Arg::Type(ty) if !self.is_dependent(ty) => types.push(ty),
                _ => return Err(error(span, format!("'{name}' takes types that are known"))),
            }
        }
        let class = types.first().and_then(|&ty| self.as_class(ty));
        let holds = match (name, &types[..], class) {
            ("__is_same", [a, b], _) => a == b,
            ("__is_enum", &[ty], _) => matches!(self.kind(ty), Kind::Enumeration(_)),
            ("__is_function", &[ty], _) => self.is_function(ty),
            ("__is_member_pointer", &[ty], _) => matches!(self.kind(ty), Kind::MemberPointer(..)),
            ("__is_class" | "__is_union", [_], Some(class)) => {
                drop(self.open(class, span));
                self[class].is_union() == (name == "__is_union")
            }
            ("__is_empty", [_], Some(class)) => self.complete(class, span).map(|()| self[class].is_empty)?,
            ("__is_polymorphic", [_], Some(class)) => self.open(class, span).map(|()| self[class].is_polymorphic)?,
            ("__is_abstract", &[ty], _) => self.pure_virtual(ty, span)?.is_some(),
            ("__is_base_of", &[base, derived], Some(_)) => self.distance(derived, base).is_some(),
            ("__is_class" | "__is_union" | "__is_empty" | "__is_base_of" | "__is_polymorphic", _, None) => false,
            ("__is_trivially_copyable", &[ty], _) => {
                self.referent(ty).is_none() && self.is_trivial(ty, span)? && self.specials(ty, span)?.assigns_as_bytes
            }
            ("__is_trivially_destructible", &[ty], _) => !self.specials(ty, span)?.needs_destructor,
            ("__is_convertible", &[from, to], _) => {
                let value = Operand::Value(self.imagined(from, span));
                self.fit(&value, to, Allowed::Implicit).is_some()
            }
            ("__is_constructible", &[ty, ref rest @ ..], _) => self.is_valid(rest, span, &|cxx, operands| {
                let given = Given { operands, allowed: Allowed::Explicit, is_parenthesized: true };
                cxx.check_concrete(ty, span).and_then(|()| cxx.initial_value(ty, given, span)).map(drop)
            }),
            ("__is_assignable", [_, _], _) => self.is_valid(&types, span, &|cxx, mut operands| {
                cxx.binary(Punct::Eq, operands.remove(0), operands.remove(0), cxx.name_at("=", span)).map(drop)
            }),
            _ => return Err(error(span, format!("'{name}' takes another number of types"))),
        };
        self.constant(Ty::BOOL, holds.into(), span)
    }

    /// Whether `rule` accepts what `declval` gives for each type.
    fn is_valid(&mut self, types: &[Ty], span: Span, rule: &dyn Fn(&mut Self, Vec<Operand<'a>>) -> Checked) -> bool {
        let attempt = |cxx: &mut Self| {
            let mut operands = Vec::new();
            for &ty in types {
                let reference = cxx.reference_to(ty, true);
                let value = cxx.constant(reference, 0, span).and_then(|null| cxx.result(null.id, reference))?;
                operands.push(Operand::Value(value));
            }
            rule(cxx, operands)
        };
        self.substituting(|cxx| cxx.unevaluated(attempt)).is_ok()
    }
}
