//! `mma.sync.aligned.m16n8k16` on halves or bfloat16s, with sums in floats.
//!
//! It stays one `Op::Builtin`, so that a register estimate sees one instruction, until the built-ins are linked.

use std::sync::Arc;

use super::{Assembler, Statement};
use crate::builtins::{BuiltinType, Element, Signature};
use crate::ir::*;

/// The lanes that hold one row of the first operand, or one column of the second.
const LANES_PER_ROW: u64 = 4;

impl Assembler<'_, '_> {
    pub(super) fn multiply(&mut self, statement: &Statement) -> Option<()> {
        let ["sync", "aligned", "m16n8k16", "row", "col", "f32", format @ ("f16" | "bf16"), other, "f32"] =
            statement.suffixes[..]
        else {
            return None;
        };
        let operands: &[&str; 14] = statement.operands[..].try_into().ok().filter(|_| format == other)?;
        let mut values = self.read_all(&operands[4..10], Type::I32)?;
        values.extend(self.read_all(&operands[10..], Type::F32)?);
        let vector = |element, lanes| BuiltinType { element, lanes, pointer: None };
        let parameters = vec![vector(Element::UInt, 4), vector(Element::UInt, 2), vector(Element::Float, 4)];
        let signature = Signature { name: format!("mma_{format}"), parameters, result: vector(Element::Float, 4) };
        let whole_warp = self.builder.constant(Type::I32, u64::MAX);
        self.builder.emit(Op::Remark { remark: Remark::Meeting, is_kept: true }, &[whole_warp], &[]);
        let sums = self.builder.emit(Op::Builtin(Arc::new(signature)), &values, &[Type::F32; 4]);
        operands.iter().zip(sums).try_for_each(|(register, sum)| self.write(register, sum))
    }
}

/// The built-in `name`, by shuffles. `operands` are the instruction's four, two and four registers.
///
/// Lane `4 * r + p` has the sums for rows `r` and `r + 8` and columns `2 * p` and `2 * p + 1`. Its words of the operands
/// hold places `2 * p` and `2 * p + 1`, and those 8 further, of rows `r` and `r + 8` and of column `r`.
pub(crate) fn multiply_matrices(builder: &mut Builder, name: &str, operands: &[Value]) -> Values {
    let lane = builder.work_item(WorkItemQuery::SubGroupLocalId, 0, Type::I32);
    let row_start = builder.binary_constant(BinaryOp::And, lane, !(LANES_PER_ROW - 1));
    let place = builder.binary_constant(BinaryOp::And, lane, LANES_PER_ROW - 1);
    let column_start = builder.binary_constant(BinaryOp::Mul, place, 2 * LANES_PER_ROW);
    let fetch = |builder: &mut Builder, word, start, offset| {
        let source = builder.binary_constant(BinaryOp::Add, start, offset);
        let word = builder.value(Op::Collective(Scope::SubGroup, Collective::Shuffle), &[word, source], Type::I32);
        floats_in(builder, word, name == "mma_bf16")
    };
    let mut sums = Values::from_slice(&operands[6..]);
    for (side, part) in (0..2).flat_map(|side| (0..LANES_PER_ROW).map(move |part| (side, part))) {
        let rows = [0, 1].map(|row| fetch(builder, operands[2 * side + row], row_start, part));
        let columns = [0, LANES_PER_ROW].map(|next| fetch(builder, operands[4 + side], column_start, next + part));
        for (index, sum) in sums.iter_mut().enumerate() {
            for (a, b) in rows[index / 2].into_iter().zip(columns[index % 2]) {
                *sum = builder.value(Op::MultiplyAdd, &[a, b, *sum], Type::F32);
            }
        }
    }
    sums
}

fn floats_in(builder: &mut Builder, word: Value, is_bfloat: bool) -> [Value; 2] {
    if is_bfloat {
        let halves = [(BinaryOp::Shl, 16), (BinaryOp::And, 0xffff_0000)];
        let bits = halves.map(|(op, operand)| builder.binary_constant(op, word, operand));
        return bits.map(|bits| builder.convert(Conversion::Bitcast, bits, Type::F32));
    }
    let halves = builder.reinterpret(&[word], Type::F16);
    [0, 1].map(|index| builder.convert(Conversion::FloatResize, halves[index], Type::F32))
}
