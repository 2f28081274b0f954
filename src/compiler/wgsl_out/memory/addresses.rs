//! The 64-bit addresses that pointers have when a kernel stores them or casts them to integers.
//!
//! | Bits | Field | Set by |
//! |---|---|---|
//! | 0 to 31 | The offset in the root, plus 2³¹ so that it can be negative | [`encode`] |
//! | 32 to 47 | The tag of the root that holds the bytes, after roots have been merged | [`encode`] |
//! | 48 to 63 | The *owner*: the variable or argument that the pointer came from | `bounds` |
//!
//! An access needs only the first two fields. The owner keeps a stray write out of the other objects in a merged root.

use crate::ir::{BinaryOp, Builder, Comparison, GlobalId, Module, Type, Value};
use crate::wgsl_out::words::Words;

pub const NULL_TAG: u32 = 0;
pub const TAG_MASK: u32 = 0xffff;
pub const OWNER_SHIFT: u64 = 48;
/// The owner of a root that is never written. It is not 0, so that no address here is a device address too.
pub const READ_ONLY_OWNER: u32 = TAG_MASK;
const ROOT_START: u32 = 1 << 31;

/// The number that stands for a root at run time.
pub fn tag_of(root: GlobalId) -> u32 {
    root.0 + 1
}

/// The low word of the address of the root with this tag.
fn start(builder: &mut Builder, tag: Value) -> Value {
    let (null, start) = (builder.word(NULL_TAG), builder.word(ROOT_START));
    let is_null = builder.compare(Comparison::Eq, tag, null);
    builder.select(is_null, null, start)
}

/// The address of the byte at `offset` in the root with this tag.
pub fn encode(builder: &mut Builder, tag: Value, offset: Value) -> Value {
    let start = start(builder, tag);
    let low = builder.op(BinaryOp::Add, start, offset);
    builder.reinterpret(&[low, tag], Type::I64)[0]
}

/// An address's tag, and its offset in bytes.
pub fn decode(builder: &mut Builder, address: Value) -> [Value; 2] {
    let words = builder.reinterpret(&[address], Type::I32);
    let tag = builder.op_with(BinaryOp::And, words[1], TAG_MASK);
    let start = start(builder, tag);
    [tag, builder.op(BinaryOp::Sub, words[0], start)]
}

/// Fills in the addresses in initialisers, such as a table of strings. Their targets are read-only.
pub fn relocate(module: &mut Module) {
    for global in &mut module.globals {
        for relocation in std::mem::take(&mut global.relocations) {
            let tag = u64::from(tag_of(relocation.target));
            let start = u64::from(READ_ONLY_OWNER) << OWNER_SHIFT | tag << 32 | u64::from(ROOT_START);
            let (bytes, at) = (global.initializer.get_or_insert_default(), relocation.offset as usize);
            bytes.resize(bytes.len().max(at + 8), 0);
            bytes[at..at + 8].copy_from_slice(&start.wrapping_add_signed(relocation.addend).to_le_bytes());
        }
    }
}
