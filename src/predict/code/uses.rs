//! What each value is used for, which decides whether it needs an instruction of its own.

use super::loops::signed_constant;
use super::pointers::accessed;
use clscope_compiler::ir::*;

#[derive(Clone, Copy)]
pub struct Use {
    pub exists: bool,
    /// It only goes into addresses, through sums, so a constant in it can be left to the load or store.
    pub only_in_addresses: bool,
    /// It is only added to something, so a product can be part of a multiply-add.
    pub only_added: bool,
    /// Nothing needs more than its lower 32 bits.
    pub only_low_half: bool,
}

const ANY: Use = Use { exists: true, only_in_addresses: false, only_added: false, only_low_half: false };
const NONE: Use = Use { exists: false, only_in_addresses: true, only_added: true, only_low_half: true };

/// By value.
pub fn of(function: &Function) -> Vec<Use> {
    let mut uses = vec![NONE; function.value_count()];
    survey(function, &function.body, &mut uses);
    uses
}

/// Walks backwards, so that a value's users are seen before it.
fn survey(function: &Function, block: &Block, uses: &mut [Use]) {
    use BinaryOp::*;
    block.exit.values.iter().for_each(|value| uses[value.index()] = ANY);
    for instruction @ Instruction { op, operands, results, blocks, .. } in block.instructions.iter().rev() {
        blocks.iter().for_each(|inner| survey(function, inner, uses));
        let result = results.first().map_or(ANY, |result| uses[result.index()]);
        let scales = || operands.iter().any(|&operand| signed_constant(function, operand).is_some());
        for (position, &operand) in operands.iter().enumerate() {
            let this = match op {
                _ if accessed(instruction).contains(&Some(operand)) => Use { only_in_addresses: true, ..ANY },
                Op::Offset { .. } => Use { only_added: position == 1, only_low_half: true, ..result },
                Op::Binary(Add | Sub) => Use { only_added: true, ..result },
                Op::Binary(FAdd | FSub) => Use { only_added: true, ..ANY },
                Op::Binary(Mul | Shl) if scales() => Use { only_added: false, ..result },
                Op::Binary(Mul | Shl | And | Or | Xor) => Use { only_low_half: result.only_low_half, ..ANY },
                Op::Convert(Conversion::Truncate) => Use { only_low_half: true, ..result },
                Op::Convert(Conversion::SignExtend | Conversion::AddressSpace) => result,
                // An unsigned sum may wrap, so its constant cannot move past the extension to a 64-bit address.
                Op::Convert(Conversion::ZeroExtend) => Use { only_added: result.only_added, ..ANY },
                _ => ANY,
            };
            let known = &mut uses[operand.index()];
            known.exists = true;
            known.only_in_addresses &= this.only_in_addresses;
            known.only_added &= this.only_added;
            known.only_low_half &= this.only_low_half;
        }
    }
}
