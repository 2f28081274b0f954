//! Warns of a call of `printf`, `scanf` or their kin whose format does not fit its arguments.
//!
//! An integer of another width, as in `%d` for a `size_t`, passes in `printf`: it prints the same while it is small.

use super::{Cxx, Kind, Ty, Value};
use crate::ir::Type;
use crate::opencl::tree::ExprId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Print,
    Scan,
}

/// What a conversion takes. In `scanf`, it takes a pointer to that.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Taken {
    Integer(Type),
    Float(Type),
    Text,
    Anything,
}

/// Each argument that `format` takes, with the conversion as it is written. It stops at one that it does not know.
fn conversions(format: &str, direction: Direction) -> Vec<(&str, Taken)> {
    let (mut found, mut rest) = (Vec::new(), format);
    while let Some(start) = rest.find('%') {
        let whole = &rest[start..];
        let after_fields = whole[1..].trim_start_matches(|it: char| it.is_ascii_digit() || "-+ #'.*".contains(it));
        let after_length = after_fields.trim_start_matches(['h', 'l', 'z', 'j', 't', 'L']);
        let length = &after_fields[..after_fields.len() - after_length.len()];
        let taken = match (after_length.chars().next(), length) {
            (Some('%'), _) => None,
            (Some('d' | 'i' | 'o' | 'u' | 'x' | 'X'), "hh") | (Some('c'), "") => Some(Taken::Integer(Type::I8)),
            (Some('d' | 'i' | 'o' | 'u' | 'x' | 'X'), "h") => Some(Taken::Integer(Type::I16)),
            (Some('d' | 'i' | 'o' | 'u' | 'x' | 'X'), "") => Some(Taken::Integer(Type::I32)),
            (Some('d' | 'i' | 'o' | 'u' | 'x' | 'X'), _) => Some(Taken::Integer(Type::I64)),
            (Some('f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A'), "") => Some(Taken::Float(Type::F32)),
            (Some('f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A'), _) => Some(Taken::Float(Type::F64)),
            (Some('s'), _) => Some(Taken::Text),
            (Some('p' | 'n'), _) => Some(Taken::Anything),
            _ => break,
        };
        rest = &after_length[1..];
        let written = &whole[..whole.len() - rest.len()];
        // In `printf`, a star takes a width or a precision. In `scanf`, it says that nothing is stored.
        let stars = written.matches('*').count();
        if direction == Direction::Print {
            found.extend(std::iter::repeat_n((written, Taken::Integer(Type::I32)), stars));
        }
        found.extend(taken.filter(|_| direction == Direction::Print || stars == 0).map(|taken| (written, taken)));
    }
    found
}

impl Cxx<'_> {
    /// `values` are the arguments after the format. A format that is no constant is not checked.
    #[inline(never)]
    pub(super) fn check_format(&mut self, format: ExprId, values: &[Value], direction: Direction) {
        let Some(bytes) = self.c.constant_string(format) else { return };
        let text = String::from_utf8_lossy(&bytes);
        for (index, (written, taken)) in conversions(&text, direction).into_iter().enumerate() {
            let Some(&value) = values.get(index) else {
                let span = self.c.span(format);
                return self.c.warn(span, format!("the format has '{written}', but no argument is left for it"));
            };
            let ty = self.decayed(value.ty);
            let wanted = match direction {
                Direction::Print => self.wanted_for_printing(taken, ty),
                Direction::Scan => self.wanted_for_scanning(taken, ty),
            };
            if let Some(wanted) = wanted {
                let message = format!("'{written}' takes {wanted}, but this has the type {}", self.describe(ty));
                let span = self.span(value);
                self.c.warn(span, message);
            }
        }
    }

    /// `None` if an argument of type `ty` fits.
    fn wanted_for_printing(&self, taken: Taken, ty: Ty) -> Option<&'static str> {
        let is_float = self.representation(ty).map(|scalar| scalar.is_float());
        match (taken, is_float) {
            (Taken::Integer(_), Some(true)) => Some("an integer"),
            (Taken::Float(_), Some(false)) => Some("a floating-point number"),
            (Taken::Float(_), None) if self.pointee(ty).is_some() => Some("a floating-point number"),
            (Taken::Text, Some(_)) => Some("a string"),
            _ => None,
        }
    }

    /// `None` if an argument of type `ty` fits.
    fn wanted_for_scanning(&self, taken: Taken, ty: Ty) -> Option<&'static str> {
        let Kind::Pointer(target) = self.kind(ty) else { return self.representation(ty).map(|_| "a pointer") };
        let stored = self.representation(target)?.element().ir_type()?;
        match taken {
            Taken::Integer(wanted) | Taken::Float(wanted) if wanted != stored => Some(match wanted {
                Type::I8 => "a pointer to a 'char'",
                Type::I16 => "a pointer to a 'short'",
                Type::I32 => "a pointer to an 'int'",
                Type::I64 => "a pointer to a 'long'",
                Type::F32 => "a pointer to a 'float'",
                _ => "a pointer to a 'double'",
            }),
            _ => None,
        }
    }
}
