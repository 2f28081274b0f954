//! Describes an access outside the object that its pointer came from. A check makes a finding of it, and a plain run a
//! warning.

use super::memory::{MAX_OFFSET, MAX_STRAY, Memory, quoted};
use crate::AccessKind;
use clscope_compiler::diagnostic::Diagnostic;
use clscope_compiler::ir::AddressSpace;
use clscope_compiler::source::Span;

const MAX_WARNINGS: usize = 100;

/// One warning for each place in the source.
#[derive(Clone, Default)]
pub struct BoundsWarnings {
    pub warnings: Vec<Diagnostic>,
    pub has_wild_access: bool,
}

/// The parts of a message: what the work-item does, such as "reads element 8 of `out`", and what to change.
pub struct OutOfBounds {
    pub description: String,
    pub advice: &'static str,
}

impl BoundsWarnings {
    /// `describe` gives the work-item's name and its access. An access `is_partial` if some components are in bounds.
    pub fn add(
        &mut self,
        span: Span,
        kind: AccessKind,
        is_partial: bool,
        describe: impl FnOnce() -> (String, OutOfBounds),
    ) {
        if self.warnings.len() == MAX_WARNINGS || self.warnings.iter().any(|warning| warning.span == span) {
            return;
        }
        let (work_item, OutOfBounds { description, advice }) = describe();
        let effect = match (kind, is_partial) {
            (AccessKind::Read, false) => "it gets zeros",
            (AccessKind::Read, true) => "it gets zeros for the components outside",
            (_, false) => "nothing is stored",
            (_, true) => "only the components inside are stored",
        };
        let message = format!("out of bounds: {work_item} {description}, so {effect}");
        self.warnings.push(Diagnostic::warning(span, message).with_hint(advice));
    }
}

impl OutOfBounds {
    pub fn of(pointer: u64, bytes: u32, kind: AccessKind, memory: &Memory) -> Self {
        let (object, offset, verb) = (memory.object(pointer), memory.offset(pointer), kind.verb());
        if object.address == 0 && memory.has_device_addresses && offset.unsigned_abs() > MAX_STRAY {
            let description = format!("{verb} through a pointer to host memory, or to memory that has been freed");
            return Self {
                description,
                advice: "copy the data to the device, and pass the pointer that cudaMalloc gave",
            };
        }
        if object.address == 0 {
            let description = format!("{verb} through a null pointer");
            return Self { description, advice: "pass a buffer, or test the pointer first" };
        }
        let (name, size) = (quoted(&object.name), object.size);
        let unit = object.element_bytes.unwrap_or(bytes).max(1);
        let (index, length) = (offset.div_euclid(unit.into()), size / u64::from(unit));
        let is_one_element = bytes <= unit && size % u64::from(unit) == 0;
        let place = if offset.abs() > MAX_OFFSET / 2 {
            format!("more than a terabyte away from {name}")
        } else if !is_one_element {
            format!("bytes {offset} to {} of {name}, which has {size}", offset + i64::from(bytes) - 1)
        } else if unit == 1 {
            format!("byte {offset} of {name}, which has {size}")
        } else {
            format!("element {index} of {name}, which has {length} elements of {unit} bytes")
        };
        let advice = match object.space {
            _ if offset < 0 => "keep the index from going below 0",
            AddressSpace::Global => "test the index against the length first, or pass a larger buffer",
            AddressSpace::Local => "keep the index below the length, or size the array for the whole work-group",
            _ => "keep the index below the length, or make the array larger",
        };
        Self { description: format!("{verb} {place}"), advice }
    }
}
