//! Accesses outside the object that their pointer came from: the words for one, and a plain run's warnings.

use super::memory::{FAR, Memory, quoted};
use crate::AccessKind;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::AddressSpace;
use clscope_compiler::source::Span;

const MAX_WARNINGS: usize = 100;

/// One warning for each place in the source.
#[derive(Default)]
pub struct Strays {
    pub warnings: Vec<Diagnostic>,
}

/// What a work-item does wrong, and what to change.
pub struct Stray {
    pub predicate: String,
    pub advice: &'static str,
}

impl Strays {
    /// `describe` gives the work-item's name and its access. An access `is_partial` if some components are in bounds.
    pub fn add(&mut self, span: Span, kind: AccessKind, is_partial: bool, describe: impl FnOnce() -> (String, Stray)) {
        if self.warnings.len() == MAX_WARNINGS || self.warnings.iter().any(|warning| warning.span == span) {
            return;
        }
        let (work_item, Stray { predicate, advice }) = describe();
        let effect = match (kind, is_partial) {
            (AccessKind::Read, false) => "it gets zeros",
            (AccessKind::Read, true) => "it gets zeros for the components outside",
            (_, false) => "nothing is stored",
            (_, true) => "only the components inside are stored",
        };
        let message = format!("out of bounds: {work_item} {predicate}, so {effect}");
        self.warnings.push(Diagnostic::warning(span, message).with_hint(advice));
    }
}

impl Stray {
    pub fn of(pointer: u64, bytes: u32, kind: AccessKind, memory: &Memory) -> Self {
        let (object, offset, verb) = (memory.object(pointer), memory.offset(pointer), kind.verb());
        if object.address == 0 {
            let predicate = format!("{verb} through a null pointer");
            return Self { predicate, advice: "pass a buffer, or test the pointer first" };
        }
        let (name, size) = (quoted(&object.name), object.size);
        let unit = object.element_bytes.unwrap_or(bytes).max(1);
        let (index, length) = (offset.div_euclid(unit.into()), size / u64::from(unit));
        let place = match bytes <= unit && size % u64::from(unit) == 0 {
            _ if offset.abs() > FAR / 2 => format!("more than a terabyte away from {name}"),
            true if unit == 1 => format!("byte {offset} of {name}, which has {size}"),
            true => format!("element {index} of {name}, which has {length} elements of {unit} bytes"),
            false => format!("bytes {offset} to {} of {name}, which has {size}", offset + i64::from(bytes) - 1),
        };
        let advice = match object.space {
            _ if offset < 0 => "keep the index from going below 0",
            AddressSpace::Global => "test the index against the length first, or pass a larger buffer",
            AddressSpace::Local => "keep the index below the length, or size the array for the whole work-group",
            _ => "keep the index below the length, or make the array larger",
        };
        Self { predicate: format!("{verb} {place}"), advice }
    }
}
