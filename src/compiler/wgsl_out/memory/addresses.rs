//! Pointers as integers, which is how they are kept in memory.
//!
//! The 32-bit range is cut into equal slots. Null is in the first, and each escaped root starts a little way into its
//! own, so that a pointer just before an array still belongs to it. A root's tag is the number of its slot.

use rustc_hash::FxHashMap;

use super::points_to::Analysis;
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::ir::{BinaryOp, Builder, Comparison, GlobalId, Module, Value};
use crate::compiler::wgsl_out::rewrite::Words;

pub const NULL_TAG: u32 = 0;

pub struct AddressMap {
    slots: FxHashMap<GlobalId, u32>,
    /// The bits of an offset.
    slot_bits: u32,
}

impl AddressMap {
    pub fn new(analysis: &Analysis) -> Self {
        let slots: FxHashMap<GlobalId, u32> = analysis.escaped.iter().copied().zip(1..).collect();
        Self { slot_bits: (slots.len() as u32).leading_zeros().min(31), slots }
    }

    pub fn tag(&self, root: GlobalId) -> u32 {
        self.slots.get(&root).copied().unwrap_or(self.slots.len() as u32 + 1 + root.0)
    }

    fn margin(&self) -> u32 {
        1 << (self.slot_bits - 4)
    }

    pub fn max_bytes(&self) -> u32 {
        (1 << self.slot_bits) - self.margin() - 16
    }

    /// The address of the root with this tag.
    fn start(&self, builder: &mut Builder, tag: Value) -> Value {
        let (null, margin) = (builder.word(NULL_TAG), builder.word(self.margin()));
        let is_null = builder.compare(Comparison::Eq, tag, null);
        let margin = builder.select(is_null, null, margin);
        let slot = builder.op_with(BinaryOp::Shl, tag, self.slot_bits);
        builder.op(BinaryOp::Add, slot, margin)
    }

    pub fn encode(&self, builder: &mut Builder, tag: Value, offset: Value) -> Value {
        let start = self.start(builder, tag);
        builder.op(BinaryOp::Add, start, offset)
    }

    /// The tag and the offset in bytes.
    pub fn decode(&self, builder: &mut Builder, address: Value) -> [Value; 2] {
        let tag = builder.op_with(BinaryOp::LShr, address, self.slot_bits);
        let start = self.start(builder, tag);
        [tag, builder.op(BinaryOp::Sub, address, start)]
    }

    /// Writes the addresses that initialisers hold into their bytes.
    pub fn relocate(&self, module: &mut Module) -> Result<(), Diagnostic> {
        for (id, global) in (0..).map(GlobalId).zip(&mut module.globals) {
            if self.slots.contains_key(&id) && global.size > self.max_bytes() {
                let message =
                    format!("too many addresses are kept in memory to tell `{}` from the others", global.name);
                return Err(Diagnostic::error(global.span, message));
            }
            for relocation in std::mem::take(&mut global.relocations) {
                let start = (self.tag(relocation.target) << self.slot_bits) + self.margin();
                let (bytes, at) = (global.initializer.get_or_insert_default(), relocation.offset as usize);
                bytes.resize(bytes.len().max(at + 4), 0);
                bytes[at..at + 4].copy_from_slice(&start.wrapping_add(relocation.addend as u32).to_le_bytes());
            }
        }
        Ok(())
    }
}
