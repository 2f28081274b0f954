//! Chooses between the overloads of an operator and the built-in one.

use std::cmp::Ordering;

use super::fit::{Allowed, Fit, Rank};
use super::name::functions_among;
use super::overload::{Failure, compare_fits};
use super::{Checked, Cxx, Kind, Operand, Overloads, Value};
use crate::opencl::cxx::syntax::{CONST, Flag, Name, Special};

impl<'a> Cxx<'a> {
    /// Calls the overloaded operator that fits best. It gives the operands back if the built-in one applies instead.
    pub(super) fn overloaded(
        &mut self,
        name: Name<'a>,
        mut operands: Vec<Operand<'a>>,
    ) -> Checked<Result<Value, Vec<Operand<'a>>>> {
        let types: Vec<_> = operands
            .iter()
            .filter_map(|it| if let Operand::Value(value) = it { Some(value.ty) } else { None })
            .collect();
        let (&Operand::Value(first), true) =
            (&operands[0], types.iter().any(|&ty| matches!(self.kind(ty), Kind::Class(_) | Kind::Enumeration(_))))
        else {
            return Ok(Err(operands));
        };
        let (mut viable, mut cause) = (Vec::new(), None);
        let mut functions = Overloads::new(name, Vec::new(), Some(first));
        if let Some(class) = self.as_class(first.ty) {
            functions.candidates = self.methods(class, name.text, name.span)?;
            // A class's implicit assignment hides those of its bases.
            if name.text == "=" {
                functions.candidates.retain(|it| it.scope == self[class].scope);
                let specials = self.specials(first.ty, name.span)?;
                let implicit =
                    self.implicit_members(class, specials, [Special::CopyAssignment, Special::MoveAssignment]);
                functions.candidates.extend(implicit.into_iter().filter(|_| !specials.assigns_as_bytes));
            }
            self.add_viable(&functions, &operands[1..], Allowed::Implicit, &mut viable, &mut cause);
        }
        if !matches!(name.text, "=" | "[]" | "->" | "()") {
            let found = self.find_operator(name)?;
            let mut free = Overloads { candidates: functions_among(found), object: None, ..functions.clone() };
            self.find_associated(name, types, &mut free.candidates)?;
            let horizon = self.horizon(name);
            free.candidates.retain(|it| it.has(Flag::Friend) || it.syntax.path.last.name.position <= horizon);
            self.add_viable(&free, &operands, Allowed::Implicit, &mut viable, &mut cause);
        }
        if let Some(builtin) = if viable.is_empty() { None } else { self.builtin_fits(name, &operands)? } {
            viable.retain(|own| match compare_fits(&builtin, &own.fits) {
                Some(Ordering::Less) => false,
                Some(Ordering::Equal) => {
                    name.text != "=" || !self[own.id].declared.is_template() || own.fits[1].is_user_defined
                }
                _ => true,
            });
        }
        let span = operands
            .iter()
            .fold(name.span, |span, operand| self.operand_span(&operands[0]).to(span.to(self.operand_span(operand))));
        match self.best(viable, cause) {
            Ok(chosen) if self[chosen.id].object.is_some() => {
                self.invoke(chosen.id, Some(first), operands.split_off(1), span).map(Ok)
            }
            Ok(chosen) => self.invoke(chosen.id, None, operands, span).map(Ok),
            Err(Failure::NoneViable(_)) => Ok(Err(operands)),
            Err(failure) => Err(self.unresolved(failure, &functions, &operands)),
        }
    }

    /// The position of the last operator of this name that the current function can see.
    fn horizon(&self, name: Name<'a>) -> u32 {
        let is_ordered = !self.is_in_template(self.scope) && !self.known.befriended.contains(name.text);
        let function = self.frame.position.filter(|_| is_ordered && !self.is_toolkit(name.span));
        function.unwrap_or(u32::MAX)
    }

    /// How well the operands fit the built-in operator, or a class's implicit assignment, if they do.
    fn builtin_fits(&mut self, name: Name<'a>, operands: &[Operand<'a>]) -> Checked<Option<Vec<Fit>>> {
        if let ("=", [Operand::Value(left), right]) = (name.text, operands) {
            let Some(_) = self.as_class(left.ty) else { return Ok(None) };
            let source = self.reference_to(self.qualify(left.ty.plain(), CONST), false);
            let is_implicit = self.specials(left.ty, name.span)?.assigns_as_bytes;
            return Ok(self
                .fit(right, source, Allowed::Implicit)
                .filter(|_| is_implicit)
                .map(|fit| vec![Fit::default(), fit]));
        }
        let fit = |operand: &Operand<'a>| {
            let &Operand::Value(value) = operand else { return None };
            match self.kind(value.ty) {
                Kind::Class(_) => (!self.operators_to_builtin(value).is_empty()).then(Fit::user_defined),
                Kind::Enumeration(_) => Some(Fit::of(Rank::Promotion)),
                Kind::Scalar(scalar) if scalar.promoted() != scalar => Some(Fit::of(Rank::Promotion)),
                _ => Some(Fit::default()),
            }
        };
        Ok(operands.iter().map(fit).collect())
    }
}
