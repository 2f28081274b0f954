//! Finds indices past the end of a row, a vector or an image, and misaligned addresses.

use std::ops::Range;

use super::findings::Findings;
use super::view::MachineView;
use crate::FindingKind;
use crate::simulator::lanes::{Lane, contiguous};
use crate::simulator::memory::quoted;
use crate::simulator::program::{Register, Step};
use clscope_compiler::Language;
use clscope_compiler::ir::{Bounded, Indexed, Subscript};

/// A longer expression is not quoted in a message.
const MAX_QUOTED_BYTES: usize = 60;

/// The first active lane that is at fault, and how many are.
#[inline(always)]
fn lanes_at_fault(machine: &MachineView, is_at_fault: impl Fn(Lane) -> bool) -> Option<(Lane, u64)> {
    let mut found = None;
    for &lane in machine.active {
        if is_at_fault(lane) {
            found.get_or_insert((lane, 0)).1 += 1;
        }
    }
    found
}

/// The first active lane whose index is not below its length, how many are, and that lane's index and length.
fn past_the_end([index, length]: [Register; 2], machine: &MachineView) -> Option<(Lane, u64, [u64; 2])> {
    let (indices, lengths) = (machine.registers.row(index), machine.registers.row(length));
    let operands = |lane| [indices[usize::from(lane)].get(), lengths[usize::from(lane)].get()];
    let is_within =
        |run: Range<usize>| indices[run.clone()].iter().zip(&lengths[run]).all(|(index, length)| index < length);
    if contiguous(machine.active).is_some_and(is_within) {
        return None;
    }
    let (lane, count) = lanes_at_fault(machine, |lane| matches!(operands(lane), [index, length] if index >= length))?;
    Some((lane, count, operands(lane)))
}

pub fn check_index(of: Bounded, step: &Step, machine: &MachineView, findings: &mut Findings) {
    let operands = [step.operands[0], step.operands[1]];
    let Some((lane, count, [index, length])) = past_the_end(operands, machine) else { return };
    let kind = if of == Bounded::Broadcast { FindingKind::UndefinedBehaviour } else { FindingKind::OutOfBounds };
    findings.add(kind, [machine.span_of(machine.site); 2], count, || {
        let index = step.operand_type.sign_extend(index);
        let description = match of {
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
        (machine.site_of_lane(machine.site, lane, &description), Vec::new())
    });
}

/// Reports an index that WGSL clamps.
pub fn check_subscript(subscript: &Subscript, step: &Step, machine: &MachineView, findings: &mut Findings) {
    let &[.., index, length] = &step.operands[..] else { return };
    let Some((lane, count, [index, length])) = past_the_end([index, length], machine) else { return };
    findings.add(FindingKind::OutOfBounds, [machine.span_of(machine.site); 2], count, || {
        let index = if subscript.is_signed { step.operand_type.sign_extend(index) } else { index as i64 };
        let (noun, part, advice) = match subscript.of {
            Indexed::RuntimeArray { .. } => {
                ("index", "element", "test it against `arrayLength`, or bind a larger buffer")
            }
            Indexed::Array => ("index", "element", "keep it below the length, or make the array larger"),
            Indexed::Vector => ("index", "component", "keep it below that"),
            Indexed::Matrix => ("index", "column", "keep it below that"),
            Indexed::Buffer => ("offset", "possible start", "keep the view within `bufferLength`"),
            Indexed::TextureAxis(0) => ("x =", "column", "test or clamp it with `textureDimensions`"),
            Indexed::TextureAxis(1) => ("y =", "row", "test or clamp it with `textureDimensions`"),
            Indexed::TextureAxis(_) => ("z =", "slice", "test or clamp it with `textureDimensions`"),
            Indexed::TextureLayers => ("layer", "layer", "test it against `textureNumLayers`"),
            Indexed::TextureLevels => ("level", "mip level", "test it against `textureNumLevels`, or add `levels`"),
            Indexed::TextureSamples => ("sample", "sample", "test it against `textureNumSamples`"),
        };
        let advice = match index {
            ..0 => "keep it from going below 0",
            0xffff_0000..=0xffff_ffff => "it has probably wrapped around, so keep it from going below 0",
            _ => advice,
        };
        let spelling = Some(machine.sources.text(subscript.base)).filter(|text| text.len() <= MAX_QUOTED_BYTES);
        let (name, plural) = (quoted(spelling.unwrap_or_default()), if length == 1 { "" } else { "s" });
        let description = format!(
            "uses {noun} {index} in {name}, which has {length} {part}{plural}, and devices differ in what that \
             gives: {advice}"
        );
        (machine.site_of_lane(machine.site, lane, &description), Vec::new())
    });
}

/// Reports an access that is not aligned within its object. Every object is taken to start at an aligned address.
pub fn check_alignment(pointer: Register, align: u32, machine: &MachineView, findings: &mut Findings) {
    // Nearly every access is aligned, which one pass over the addresses shows without looking up their objects.
    let all_bits = machine.registers.fold(machine.active, pointer, 0, |bits, pointer| bits | pointer);
    if all_bits.is_multiple_of(align.max(1).into()) {
        return;
    }
    let offset = |lane| machine.memory.offset(machine.registers.get(pointer, lane));
    let Some((lane, count)) = lanes_at_fault(machine, |lane| offset(lane) & i64::from(align - 1) != 0) else { return };
    findings.add(FindingKind::Misaligned, [machine.span_of(machine.site); 2], count, || {
        let name = quoted(&machine.memory.object(machine.registers.get(pointer, lane)).name);
        let advice = match machine.language {
            Language::Cuda => "align the data, or access it through a narrower type",
            _ => "use vload and vstore with a narrower element, or a packed struct",
        };
        let description = format!(
            "accesses byte {} of {name} as a type that must start at a multiple of {align}: {advice}",
            offset(lane)
        );
        (machine.site_of_lane(machine.site, lane, &description), Vec::new())
    });
}
