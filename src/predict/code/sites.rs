//! Gathers the accesses of a segment into *sites*: those whose addresses differ only by constants. A site needs one
//! probe, loads each element once however often the source does, and may join neighbours into vectors.

use rustc_hash::FxHashMap;

use super::pointers::Place;
use crate::counts::{Access, Kind};
use clscope_compiler::builtins::Element as BuiltinElement;
use clscope_compiler::ir::*;

/// The widest load or store of any GPU.
pub const WIDEST_BYTES: u32 = 16;
/// A longer copy is counted as if it ended here.
const MAX_COPY_BYTES: u32 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Element {
    /// From the pointer of the site's probe.
    pub offset: i64,
    pub bytes: u32,
    /// What the compiler knows the address to be a multiple of.
    pub align: u32,
}

/// How an access to an image gives its coordinates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Texels {
    Integers,
    /// The sampler says whether they are normalised.
    Floats,
    Normalized,
}

pub struct Site {
    pub access: Access,
    pub space: AddressSpace,
    pub elements: Vec<Element>,
    pub texels: Option<Texels>,
    /// Whether all work-items have the same address.
    pub is_uniform: bool,
}

impl Site {
    pub fn walks_through_lines(&self) -> bool {
        matches!(self.space, AddressSpace::Global | AddressSpace::Generic) && !self.is_uniform
    }
}

pub fn takes_image(op: &Op) -> bool {
    let Op::Builtin(signature) = op else { return false };
    signature.parameters.first().is_some_and(|first| matches!(first.element, BuiltinElement::Image(..)))
}

/// The operands `[image, x, y, z, sampler]` of the probe for an access to an image. `None` if it reads no texel.
pub fn texel_operands(function: &mut Function, instruction: &Instruction) -> Option<([Value; 5], Texels)> {
    let Instruction { op: Op::Builtin(signature), operands, .. } = instruction else { return None };
    let zero = function.constant(Type::I32, 0);
    let (sampler, coordinates) = match (signature.name.as_str(), &signature.parameters[..]) {
        ("texture_load" | "texture_store", _) => (zero, &operands[1..4]),
        ("texture_sample" | "texture_gather", _) => (operands[1], &operands[3..6]),
        (_, [_, sampler, place, ..]) if sampler.element == BuiltinElement::Sampler => {
            (operands[1], &operands[2..][..place.lanes.into()])
        }
        (_, [_, place, ..]) => (zero, &operands[1..][..place.lanes.into()]),
        _ => return None,
    };
    let texels = match function.ty(coordinates[0]) {
        Type::I32 => Texels::Integers,
        _ if signature.name.starts_with("texture_") => Texels::Normalized,
        _ => Texels::Floats,
    };
    let [x, y, z] = [0, 1, 2].map(|axis| coordinates.get(axis).copied().unwrap_or(zero));
    Some(([operands[0], x, y, z, sampler], texels))
}

/// What an access moves, from its pointer on.
pub fn elements(
    function: &Function,
    instruction: &Instruction,
    pointer_bytes: u32,
) -> impl Iterator<Item = Element> + use<> {
    let Instruction { op, operands, results, .. } = instruction;
    let size = |values: &[Value]| function.ty(values[0]).bytes(pointer_bytes);
    let (bytes, count, align) = match *op {
        Op::Load(access) => (size(results), results.len() as u32, access.align),
        Op::Store(access) => (size(&operands[1..]), operands.len() as u32 - 1, access.align),
        Op::Copy { bytes, align } | Op::Zero { bytes, align } => {
            let piece = align.clamp(1, WIDEST_BYTES);
            (piece, bytes.min(MAX_COPY_BYTES) / piece, align)
        }
        _ if results.is_empty() => (size(&operands[1..]), 1, 1),
        _ => (size(results), 1, 1),
    };
    (0..count).map(move |index| {
        let offset = index * bytes;
        Element { offset: offset.into(), bytes, align: 1 << (align | offset).trailing_zeros() }
    })
}

/// What the accesses of one site have in common: their segment, kind, and address but for its constant.
pub type Key = (usize, Kind, u64);

/// Each site's index, and the constant in its first address.
type Sites = FxHashMap<Key, (usize, i64)>;

/// The sites that later accesses may still join.
#[derive(Default)]
pub struct OpenSites(Vec<(Place, bool, Sites)>);

impl OpenSites {
    /// The open sites that read `place`, or that write it.
    pub fn at(&mut self, place: Place, writes: bool) -> &mut Sites {
        // A load cannot move above a store that it may depend on, nor a store below such a load.
        self.0.retain(|&(other, other_writes, _)| other_writes == writes || !other.may_alias(place));
        let index = self.0.iter().position(|it| (it.0, it.1) == (place, writes)).unwrap_or_else(|| {
            self.0.push((place, writes, FxHashMap::default()));
            self.0.len() - 1
        });
        &mut self.0[index].2
    }

    pub fn close_all(&mut self) {
        self.0.clear();
    }
}
