//! Marks what the optimiser would drop, though a person who runs the program can see it.
//!
//! A mark is an opaque operation, so it stays, and its operands count as used. It becomes no step.

use clscope::compiler::ir::*;
use clscope::compiler::source::Span;

pub const MARK: &str = "a mark";

fn mark(operands: &[Value], span: Span) -> Instruction {
    Instruction::new(Op::Opaque(MARK.into()), operands, &[], span)
}

/// Whether the user declared it, rather than the library or the compiler.
pub fn is_users(variable: &Variable) -> bool {
    !variable.span.is_none() && !variable.name.is_empty()
}

/// C++ lets a compiler assume that a loop with no effect ends. nvcc does not optimise host code by default, so there a
/// forgotten `i++` hangs.
pub fn loops(function: &mut Function) {
    function.body.visit_blocks_mut(&mut |block| {
        for region in block.instructions.iter_mut().filter(|it| it.op.is_loop() && !it.span.is_none()) {
            region.blocks[0].instructions.insert(0, mark(&[], region.span));
        }
    });
}

/// Only memory knows whether it has been written, so a variable that may be read too soon must stay there.
pub fn early_reads(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    let is_variable = |value| match function.definition(value) {
        Definition::Variable(id) => is_users(&function.variables[id.index()]),
        _ => false,
    };
    let mut is_unset: Vec<_> = (0..function.value_count() as u32).map(Value).map(is_variable).collect();
    mark_early_reads(&mut body, &mut is_unset);
    function.body = body;
}

/// `is_unset` says, by value, whether it is a variable that nothing before this block is sure to have set.
fn mark_early_reads(block: &mut Block, is_unset: &mut [bool]) {
    let mut set_here = Vec::new();
    for mut instruction in std::mem::take(&mut block.instructions) {
        for &operand in &instruction.operands {
            match instruction.op {
                _ if !is_unset[operand.index()] => {}
                Op::Declare => {}
                Op::Load(_) => block.instructions.push(mark(&[operand], instruction.span)),
                _ => {
                    is_unset[operand.index()] = false;
                    set_here.push(operand);
                }
            }
        }
        instruction.blocks.iter_mut().for_each(|inner| mark_early_reads(inner, is_unset));
        block.instructions.push(instruction);
    }
    set_here.into_iter().for_each(|variable| is_unset[variable.index()] = true);
}

/// The arguments of `printf` and its kin are stored in a row of slots, and a value that is only stored may be unwritten.
/// `prints` tells those functions, by number.
pub fn printed_values(function: &mut Function, prints: &[bool]) {
    // By value: for a pointer, the one that it derives from.
    let mut bases: Vec<_> = (0..function.value_count()).collect();
    let mut is_row = vec![false; function.value_count()];
    function.body.visit(&mut |Instruction { op, operands, results, .. }| match (op, &operands[..]) {
        (Op::Offset { .. } | Op::Convert(Conversion::AddressSpace), [base, ..]) => {
            bases[results[0].index()] = bases[base.index()];
        }
        (Op::Call(callee), [.., row]) if prints[callee.index()] => is_row[bases[row.index()]] = true,
        _ => {}
    });
    function.body.visit_blocks_mut(&mut |block| {
        for instruction in std::mem::take(&mut block.instructions) {
            if let (Op::Store(_), [slot, values @ ..]) = (&instruction.op, &instruction.operands[..])
                && is_row[bases[slot.index()]]
            {
                block.instructions.push(mark(values, instruction.span));
            }
            block.instructions.push(instruction);
        }
    });
}
