//! Pointers as integers, which is how they are kept in memory.
//!
//! The high word of an address is its root's tag, and the low word its offset. A root starts in the middle of the low
//! word's range, so that a pointer just before an array still belongs to it.

use crate::ir::{BinaryOp, Builder, Comparison, GlobalId, Module, Type, Value};
use crate::wgsl_out::rewrite::Words;

pub const NULL_TAG: u32 = 0;
const ROOT_START: u32 = 1 << 31;

pub fn tag_of(root: GlobalId) -> u32 {
    root.0 + 1
}

/// The low word of the address of the root with this tag.
fn start(builder: &mut Builder, tag: Value) -> Value {
    let (null, start) = (builder.word(NULL_TAG), builder.word(ROOT_START));
    let is_null = builder.compare(Comparison::Eq, tag, null);
    builder.select(is_null, null, start)
}

pub fn encode(builder: &mut Builder, tag: Value, offset: Value) -> Value {
    let start = start(builder, tag);
    let low = builder.op(BinaryOp::Add, start, offset);
    builder.reinterpret(&[low, tag], Type::I64)[0]
}

/// The tag and the offset in bytes.
pub fn decode(builder: &mut Builder, address: Value) -> [Value; 2] {
    let words = builder.reinterpret(&[address], Type::I32);
    let start = start(builder, words[1]);
    [words[1], builder.op(BinaryOp::Sub, words[0], start)]
}

/// Writes the addresses that initialisers hold into their bytes.
pub fn relocate(module: &mut Module) {
    for global in &mut module.globals {
        for relocation in std::mem::take(&mut global.relocations) {
            let start = u64::from(tag_of(relocation.target)) << 32 | u64::from(ROOT_START);
            let (bytes, at) = (global.initializer.get_or_insert_default(), relocation.offset as usize);
            bytes.resize(bytes.len().max(at + 8), 0);
            bytes[at..at + 8].copy_from_slice(&start.wrapping_add_signed(relocation.addend).to_le_bytes());
        }
    }
}
