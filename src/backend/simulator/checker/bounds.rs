//! Describes accesses outside the object that their pointer came from.

use super::Moment;
use super::findings::{Findings, quoted};
use crate::backend::simulator::program::Register;
use crate::backend::{AccessKind, FindingKind};
use crate::compiler::ir::AddressSpace;

pub fn report(pointer: Register, bytes: u32, kind: AccessKind, moment: &Moment, findings: &mut Findings) {
    let is_outside = |&&lane: &&u16| moment.memory.target(moment.registers.get(pointer, lane), bytes, lane).is_none();
    let Some(&lane) = moment.active.iter().find(is_outside) else { return };
    let count = (moment.active.len() - moment.targets.len()) as u64;
    findings.add(FindingKind::OutOfBounds, [moment.span_of(moment.site); 2], count, || {
        let verb = match kind {
            AccessKind::Read => "reads",
            AccessKind::Write => "writes",
            AccessKind::Atomic => "updates",
        };
        let what = describe(moment.registers.get(pointer, lane), bytes, moment);
        (moment.lane_at(moment.site, lane, &format!("{verb} {what}")), Vec::new())
    });
}

fn describe(pointer: u64, bytes: u32, moment: &Moment) -> String {
    let (object, offset) = (moment.memory.object(pointer), moment.memory.offset(pointer));
    if object.address == 0 {
        return "through a null pointer: pass a buffer, or test the pointer first".to_owned();
    }
    let (name, size) = (quoted(&object.name), object.size);
    if object.image.is_some() {
        return format!("outside the image {name}: test the coordinates, or read with a clamping sampler");
    }
    let unit = object.element_bytes.unwrap_or(bytes).max(1);
    let (index, length) = (offset.div_euclid(unit.into()), size / u64::from(unit));
    let place = match bytes <= unit && size % u64::from(unit) == 0 {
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
    format!("{place}: {advice}")
}
