//! Leaves only the types that WGSL has: `Bool`, `I32` and `F32`.
//!
//! An 8- or 16-bit value is a word whose other bits are zero; a `half` is its bits, and is computed with as a `float`.
//! A 64-bit value is two words, low first, so the high half of an index dies as dead code.

mod small;
mod wide;

use smallvec::smallvec;

use super::helpers;
use super::rewrite::{Lowered, Lowering, Rewriter, Types, rewrite_module};
use super::words::Words;
use crate::diagnostic::Diagnostic;
use crate::ir::*;

pub fn lower(module: &mut Module) -> Result<(), Diagnostic> {
    rewrite_module(module, &mut Scalars)
}

struct Scalars;

impl Lowering for Scalars {
    fn split(&self, ty: Type) -> Option<Types> {
        match ty {
            Type::I8 | Type::I16 | Type::F16 => Some(smallvec![Type::I32]),
            Type::I64 | Type::F64 => Some(smallvec![Type::I32; 2]),
            _ => None,
        }
    }

    fn parts(&mut self, rewriter: &mut Rewriter, value: Value, _: Option<Value>) -> Values {
        let bits = match rewriter.builder.function.definition(value) {
            Definition::Constant(bits) => bits,
            Definition::Undefined => 0,
            _ => return rewriter.parts(value),
        };
        let ty = rewriter.builder.ty(value);
        let types = self.split(ty).unwrap_or(smallvec![ty]);
        types.iter().zip([bits, bits >> 32]).map(|(&ty, bits)| rewriter.builder.constant(ty, bits)).collect()
    }

    fn selector(&mut self, rewriter: &mut Rewriter, region: &mut Instruction) -> Values {
        let selector = self.parts(rewriter, region.operands[0], None);
        match (&mut region.op, &selector[..]) {
            (Op::Switch { cases, .. }, &[low, high]) => {
                let position = wide::case_position(&mut rewriter.builder, cases, [low, high]);
                *cases = Vec::from_iter((0..cases.len() as u64).map(|position| vec![position])).into();
                smallvec![position]
            }
            _ => selector,
        }
    }

    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let Instruction { op, operands, results, span, .. } = instruction;
        let is_legal = |value: &Value| self.split(rewriter.builder.ty(*value)).is_none();
        if operands.iter().chain(results).all(is_legal) || matches!(op, Op::Call(_)) {
            return Ok(Lowered::Kept);
        }
        let parts: Vec<Values> = operands.iter().map(|&operand| self.parts(rewriter, operand, None)).collect();
        let builder = &mut rewriter.builder;
        let to = results.first().map_or(Type::I32, |&result| builder.ty(result));
        let from = operands.last().map_or(to, |&operand| builder.ty(operand));
        let result = match (op, from) {
            (Op::Select, _) => {
                Some(parts[1].iter().zip(&parts[2]).map(|(&a, &b)| builder.select(parts[0][0], a, b)).collect())
            }
            (&Op::WorkItem(query, dimension), _) => {
                Some(smallvec![builder.work_item(query, dimension, Type::I32), builder.word(0)])
            }
            (&Op::Convert(conversion), _) => convert(builder, conversion, &parts[0], from, to),
            (_, Type::I64) => wide::operation(builder, op, &parts),
            (_, Type::F64) => None,
            _ => small::operation(builder, op, from, &parts.concat()).map(|value| smallvec![value]),
        };
        let unsupported = || Diagnostic::error(*span, format!("WebGPU has no {op:?} from {from:?} to {to:?}"));
        Ok(Lowered::Into(vec![result.ok_or_else(unsupported)?]))
    }
}

fn convert(builder: &mut Builder, conversion: Conversion, x: &[Value], from: Type, to: Type) -> Option<Values> {
    use Conversion::*;
    let signed = matches!(conversion, SignExtend | SignedToFloat | FloatToSigned);
    let widened = |builder: &mut Builder| match from {
        Type::Bool => builder.resize(x[0], Type::I32, signed),
        _ if signed => small::sign_extend(builder, x[0], from),
        _ => x[0],
    };
    let word = match conversion {
        Bitcast => return Some(x.into()),
        _ if from == Type::F64 || to == Type::F64 => return None,
        ZeroExtend | SignExtend if to == Type::I64 => {
            let low = widened(builder);
            let high = if signed { builder.op_with(BinaryOp::AShr, low, 31) } else { builder.word(0) };
            return Some(smallvec![low, high]);
        }
        ZeroExtend => widened(builder),
        SignExtend | Truncate => {
            let word = widened(builder);
            small::wrap(builder, word, to)
        }
        SignedToFloat | UnsignedToFloat => {
            let float = if from == Type::I64 {
                helpers::call(builder, if signed { "long_to_float" } else { "ulong_to_float" }, &[x], &[Type::F32])[0]
            } else {
                let word = widened(builder);
                builder.convert(if from.bits() < 32 { SignedToFloat } else { conversion }, word, Type::F32)
            };
            small::from_float(builder, float, to)
        }
        FloatToSigned | FloatToUnsigned => {
            let float = small::to_float(builder, x[0], from);
            if to == Type::I64 {
                let name = if signed { "float_to_long" } else { "float_to_ulong" };
                return Some(helpers::call(builder, name, &[&[float]], &[Type::I32; 2]));
            }
            // Out of range the value is open, and CPUs give the low bits of the `int`.
            let word = builder.convert(if to == Type::I32 { conversion } else { FloatToSigned }, float, Type::I32);
            small::wrap(builder, word, to)
        }
        FloatResize => {
            let float = small::to_float(builder, x[0], from);
            small::from_float(builder, float, to)
        }
        PointerToInteger | IntegerToPointer | AddressSpace => return None,
    };
    Some(smallvec![word])
}
