//! `mma.sync`, with the first operand by rows and the second by columns.
//!
//! It stays one `Op::Builtin`, so that a register estimate sees one instruction, until the built-ins are linked. The
//! built-in's name is `mma_A_B_C`, with PTX's names for the types of the two operands and of the sums.

use std::sync::Arc;

use smallvec::smallvec;

use super::floats::TF32_BITS;
use super::integers::bytes_in;
use super::lanes::{WHOLE_WARP, from_lane, lane};
use super::{Assembler, Statement};
use crate::builtins::{BuiltinType, Element, Signature};
use crate::ir::*;

/// The lanes that hold one row of the first operand, or one column of the second.
const LANES_PER_ROW: u64 = 4;

impl Assembler<'_, '_> {
    pub(super) fn multiply(&mut self, statement: &Statement) -> Option<()> {
        let ["sync", "aligned", shape, "row", "col", result, left, right, sums] = statement.suffixes[..] else {
            return None;
        };
        // The operands' registers.
        let (rows, columns) = match (shape, left, right, sums) {
            _ if result != sums => return None,
            (_, "f16", "f16", "f16" | "f32") | (_, "bf16", "bf16", "f32") if shape == "m16n8k8" => (2, 1),
            (_, "f16", "f16", "f16" | "f32") | (_, "bf16", "bf16", "f32") if shape == "m16n8k16" => (4, 2),
            ("m16n8k4", "tf32", "tf32", "f32") | ("m16n8k16", "s8" | "u8", "s8" | "u8", "s32") => (2, 1),
            ("m16n8k8", "tf32", "tf32", "f32") | ("m16n8k32", "s8" | "u8", "s8" | "u8", "s32") => (4, 2),
            ("m8n8k4", "f64", "f64", "f64") | ("m8n8k16", "s8" | "u8", "s8" | "u8", "s32") => (1, 1),
            _ => return None,
        };
        let vector = |element, lanes| BuiltinType { element, lanes, pointer: None };
        let (word, total) = match sums {
            "f64" => (Element::Double, vector(Element::Double, 2)),
            "f32" => (Element::UInt, vector(Element::Float, 4)),
            "f16" => (Element::UInt, vector(Element::UInt, 2)),
            _ => (Element::UInt, vector(Element::UInt, 2 * rows / columns)),
        };
        let parameters = vec![vector(word, rows), vector(word, columns), total];
        let types: Vec<Type> = parameters.iter().flat_map(|parameter| parameter.ir_types()).collect();
        let (results, sources) =
            statement.operands.split_at_checked(total.lanes.into()).filter(|it| it.1.len() == types.len())?;
        let values: Values =
            sources.iter().zip(types).map(|(source, ty)| self.read(source, ty)).collect::<Option<_>>()?;
        self.meet(WHOLE_WARP)?;
        let signature = Signature { name: format!("mma_{left}_{right}_{sums}"), parameters, result: total };
        let sums = self.builder.emit(Op::Builtin(Arc::new(signature)), &values, &total.ir_types().collect::<Vec<_>>());
        self.write_all(results, &sums)
    }
}

/// The built-in, by shuffles.
///
/// Lane `4 * r + p` has the sums for row `r`, and for `r + 8` if there are 16, in columns `2 * p` and `2 * p + 1`. Each of
/// its registers of an operand holds quarter `p` of a stretch of those rows, or of column `r`.
pub(crate) fn multiply_matrices(builder: &mut Builder, signature: &Signature, operands: &[Value]) -> Values {
    let formats: Vec<&str> = signature.name.split('_').skip(1).collect();
    let (left, rest) = operands.split_at(signature.parameters[0].lanes.into());
    let (right, sums) = rest.split_at(signature.parameters[1].lanes.into());
    let mut sums: Values = sums.iter().flat_map(|&word| numbers_in(builder, word, formats[2])).collect();
    let lane = lane(builder);
    let row_start = builder.binary_constant(BinaryOp::And, lane, 32 - LANES_PER_ROW);
    let place = builder.binary_constant(BinaryOp::And, lane, LANES_PER_ROW - 1);
    let column_start = builder.binary_constant(BinaryOp::Mul, place, 2 * LANES_PER_ROW);
    let fetch = |builder: &mut Builder, word, start, offset, format| {
        let word = from_lane(builder, word, start, offset);
        numbers_in(builder, word, format)
    };
    let stretches = left.chunks(left.len() / right.len()).zip(right);
    for ((rows, &column), part) in stretches.flat_map(|stretch| (0..LANES_PER_ROW).map(move |part| (stretch, part))) {
        let rows: Vec<Values> = rows.iter().map(|&row| fetch(builder, row, row_start, part, formats[0])).collect();
        let columns = [0, LANES_PER_ROW].map(|next| fetch(builder, column, column_start, next + part, formats[1]));
        for (index, sum) in sums.iter_mut().enumerate() {
            for (&a, &b) in rows[index / 2].iter().zip(&columns[index % 2]) {
                *sum = if builder.ty(a).is_float() {
                    builder.value(Op::MultiplyAdd, &[a, b, *sum], builder.ty(a))
                } else {
                    let product = builder.binary(BinaryOp::Mul, a, b);
                    builder.binary(BinaryOp::Add, product, *sum)
                };
            }
        }
    }
    if formats[2] != "f16" {
        return sums;
    }
    let halves: Values = sums.iter().map(|&sum| builder.convert(Conversion::FloatResize, sum, Type::F16)).collect();
    builder.reinterpret(&halves, Type::I32)
}

/// What a register holds, in the type that it is summed in.
fn numbers_in(builder: &mut Builder, word: Value, format: &str) -> Values {
    let as_float = |builder: &mut Builder, (op, operand)| {
        let bits = builder.binary_constant(op, word, operand);
        builder.convert(Conversion::Bitcast, bits, Type::F32)
    };
    match format {
        "bf16" => {
            [(BinaryOp::Shl, 16), (BinaryOp::And, 0xffff_0000)].into_iter().map(|it| as_float(builder, it)).collect()
        }
        "tf32" => smallvec![as_float(builder, (BinaryOp::And, TF32_BITS))],
        "f16" => {
            let halves = builder.reinterpret(&[word], Type::F16);
            halves.into_iter().map(|half| builder.convert(Conversion::FloatResize, half, Type::F32)).collect()
        }
        "s8" | "u8" => bytes_in(builder, word, format == "s8"),
        _ => smallvec![word],
    }
}
