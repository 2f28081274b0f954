//! Which values a function's steps read, once the selector has fused its instructions.

use super::select::Selector;
use clscope::compiler::ir::*;

pub struct Usage {
    /// By original value, how many steps and exits read it.
    pub counts: Vec<u32>,
    /// By value, whether anything depends on it. One that is only stored, or masked as a bit-field's word is, does not.
    pub matters: Vec<bool>,
}

impl Usage {
    pub fn of(function: &Function, selector: &Selector) -> Self {
        let mut usage = Self { counts: vec![0; function.value_count()], matters: vec![false; function.value_count()] };
        usage.block(&function.body, selector);
        usage
    }

    pub fn is_needed(&self, instruction: &Instruction) -> bool {
        !instruction.op.is_pure() || instruction.results.iter().any(|result| self.counts[result.index()] > 0)
    }

    /// Goes backwards, so that an instruction's uses are all counted before it is reached.
    fn block(&mut self, block: &Block, selector: &Selector) {
        self.count(block.exit.values.iter().copied(), selector);
        for instruction in block.instructions.iter().rev() {
            let Instruction { op, operands, blocks, .. } = instruction;
            blocks.iter().for_each(|inner| self.block(inner, selector));
            let deciding = match op {
                Op::Store(_) => &operands[..1],
                Op::Binary(BinaryOp::And | BinaryOp::Or) | Op::Loop { .. } => &[],
                Op::Convert(Conversion::Bitcast) => &[],
                _ => &operands[..],
            };
            deciding.iter().for_each(|operand| self.matters[operand.index()] = true);
            if !self.is_needed(instruction) {
                continue;
            }
            match (op, selector.choose(instruction)) {
                (Op::If(_), _) => self.count(selector.jump_if(operands[0]).inputs(), selector),
                (_, Some(choices)) => choices.iter().for_each(|choice| self.count(choice.inputs(), selector)),
                (_, None) => self.count(operands.iter().copied(), selector),
            }
        }
    }

    fn count(&mut self, values: impl Iterator<Item = Value>, selector: &Selector) {
        values.for_each(|value| self.counts[selector.original(value).index()] += 1);
    }
}
