//! `new` and `delete`.

use super::{Parsed, Parser};
use crate::opencl::cxx::syntax::*;

impl<'a> Parser<'a> {
    pub(super) fn starts_allocation(&self) -> bool {
        matches!(self.peek(usize::from(self.at("::"))).text, "new" | "delete")
    }

    #[inline(never)]
    pub(super) fn allocation(&mut self) -> Parsed<ExprKind<'a>> {
        let is_global = self.eat("::");
        if self.advance().text == "delete" {
            let is_array = self.at("[") && self.peek(1).text == "]";
            self.position += if is_array { 2 } else { 0 };
            return Ok(ExprKind::Delete { is_array, pointer: self.unary()? });
        }
        let placement = if self.at("(") { self.call_arguments()? } else { Vec::new() };
        let (base, mut specifiers) = self.required_specifiers()?;
        let (mut ty, mut lengths) = (self.pointers(base, &mut specifiers)?, Vec::new());
        while self.at("[") {
            self.deepen()?;
            lengths.push(self.between("[", "]", Self::expression)?);
        }
        for length in lengths.drain(lengths.len().min(1)..).rev() {
            let span = ty.span;
            ty = Type::new(TypeKind::Array(ty, Some(length)), span);
        }
        let initializer = if self.at("=") { None } else { self.initializer()? };
        Ok(ExprKind::New(New { is_global, placement, ty, count: lengths.pop(), initializer }.into()))
    }
}
