//! Describes accesses outside the object that their pointer came from, outside a row, or at a misaligned address.

use super::Moment;
use super::findings::{Findings, quoted};
use crate::backend::simulator::lanes::Lane;
use crate::backend::simulator::program::{Register, Step};
use crate::backend::{AccessKind, FindingKind};
use crate::compiler::ir::{AddressSpace, Bounded};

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

/// The first active lane that is at fault, and how many are.
fn culprits(moment: &Moment, is_at_fault: impl Fn(Lane) -> bool) -> Option<(Lane, u64)> {
    let mut lanes = moment.active.iter().copied().filter(|&lane| is_at_fault(lane));
    Some((lanes.next()?, 1 + lanes.count() as u64))
}

pub fn check_index(of: Bounded, step: &Step, moment: &Moment, findings: &mut Findings) {
    let operands = |lane| [0, 1].map(|operand| moment.registers.get(step.operands[operand], lane));
    let Some((lane, count)) = culprits(moment, |lane| operands(lane)[0] >= operands(lane)[1]) else { return };
    let kind = if of == Bounded::Broadcast { FindingKind::UndefinedBehaviour } else { FindingKind::OutOfBounds };
    findings.add(kind, [moment.span_of(moment.site); 2], count, || {
        let ([index, length], unused) = (operands(lane), 64 - step.operand_type.bits());
        let index = (index << unused) as i64 >> unused;
        let predicate = match of {
            Bounded::InnerArray => format!(
                "uses index {index} in a row or field of {length} elements: keep each index within its own dimension"
            ),
            Bounded::Vector => {
                format!("uses index {index} in a vector of {length} components: keep the index below {length}")
            }
            Bounded::Broadcast => {
                format!("broadcasts from id {index}, where the ids end at {}: name a work-item that exists", length - 1)
            }
            Bounded::Image(axis) => format!(
                "uses {} = {index} in an image of {length} pixels that way: test the coordinates first, or read with a \
                 clamping sampler",
                ["x", "y", "z"][usize::from(axis)]
            ),
        };
        (moment.lane_at(moment.site, lane, &predicate), Vec::new())
    });
}

/// Every object is taken to start at an aligned address.
pub fn check_alignment(pointer: Register, align: u32, moment: &Moment, findings: &mut Findings) {
    let offset = |lane| moment.memory.offset(moment.registers.get(pointer, lane));
    let Some((lane, count)) = culprits(moment, |lane| offset(lane) & i64::from(align - 1) != 0) else { return };
    findings.add(FindingKind::Misaligned, [moment.span_of(moment.site); 2], count, || {
        let name = quoted(&moment.memory.object(moment.registers.get(pointer, lane)).name);
        let predicate = format!(
            "accesses byte {} of {name} as a type that must start at a multiple of {align}: use vload and vstore with \
             a narrower element, or a packed struct",
            offset(lane)
        );
        (moment.lane_at(moment.site, lane, &predicate), Vec::new())
    });
}

fn describe(pointer: u64, bytes: u32, moment: &Moment) -> String {
    let (object, offset) = (moment.memory.object(pointer), moment.memory.offset(pointer));
    if object.address == 0 {
        return "through a null pointer: pass a buffer, or test the pointer first".to_owned();
    }
    let (name, size) = (quoted(&object.name), object.size);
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
