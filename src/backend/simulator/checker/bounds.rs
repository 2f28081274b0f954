//! Finds indices past the end of a row, a vector or an image, and misaligned addresses.

use super::Moment;
use super::findings::Findings;
use crate::FindingKind;
use crate::simulator::lanes::Lane;
use crate::simulator::memory::quoted;
use crate::simulator::program::{Register, Step};
use clscope_compiler::ir::Bounded;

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
