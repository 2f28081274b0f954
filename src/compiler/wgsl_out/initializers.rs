//! Turns the long initialiser of a private array into a copy from a table.
//!
//! It would be one store for each element, and the time that a driver takes to compile those grows with their square.

use rustc_hash::FxHashMap;

use super::objects::global;
use crate::ir::*;

/// Fewer stores are quicker to run than a copy, and quick to compile.
const MIN_STORES: usize = 64;
/// A sparser table would be larger than the stores that it replaces.
const MAX_BYTES_PER_STORE: usize = 256;

/// What the stores at the start of a variable's life put in it.
struct Table {
    bytes: Vec<u8>,
    /// The positions of those stores in their block, and of a `Zero` before them.
    stores: Vec<usize>,
}

pub fn tabulate(module: &mut Module) {
    for function in &mut module.functions {
        let mut body = std::mem::take(&mut function.body);
        body.visit_blocks_mut(&mut |block| {
            let mut is_replaced = vec![false; block.instructions.len()];
            for start in 0..block.instructions.len() {
                let Some((id, Table { bytes, stores })) = table_at(function, block, start) else { continue };
                let Variable { ref name, size, align, span } = function.variables[id.index()];
                let (address, source) = (block.instructions[start].operands[0], GlobalId(module.globals.len() as u32));
                let table = global(&format!("first_{name}"), AddressSpace::Constant, size, span);
                module.globals.push(Global { initializer: Some(bytes), ..table });
                let source = function.intern(Type::Pointer(AddressSpace::Constant), Definition::Global(source));
                block.instructions[start] =
                    Instruction::new(Op::Copy { bytes: size, align }, &[address, source], &[], span);
                stores.into_iter().for_each(|position| is_replaced[position] = true);
            }
            let mut is_replaced = is_replaced.into_iter();
            block.instructions.retain(|_| is_replaced.next() == Some(false));
        });
        function.body = body;
    }
}

/// If the instruction at `start` declares a variable, and enough stores of constants to it follow, their table.
fn table_at(function: &Function, block: &Block, start: usize) -> Option<(VariableId, Table)> {
    let variable =
        *block.instructions[start].operands.first().filter(|_| block.instructions[start].op == Op::Declare)?;
    let Definition::Variable(id) = function.definition(variable) else { return None };
    let size = function.variables[id.index()].size as usize;
    let (mut table, mut offsets) = (Table { bytes: Vec::new(), stores: Vec::new() }, FxHashMap::default());
    offsets.insert(variable, 0);
    // Where the last store ends. Stores that only go forward cannot overwrite each other.
    let mut end = 0;
    for (position, Instruction { op, operands, results, .. }) in block.instructions.iter().enumerate().skip(start + 1) {
        match (op, operands.first().and_then(|pointer| offsets.get(pointer)).copied()) {
            (Op::Offset { stride: 1 }, Some(0)) => {
                offsets.extend(function.as_constant(operands[1]).map(|bytes| (results[0], bytes as u32 as usize)));
            }
            (Op::Zero { .. }, Some(0)) if end == 0 => table.stores.push(position),
            (Op::Store(MemoryAccess { volatile: false, .. }), Some(offset)) if offset >= end && offset < size => {
                let lane_bytes = function.ty(operands[1]).bits() as usize / 8;
                end = offset + lane_bytes * (operands.len() - 1);
                let lanes: Option<Vec<u64>> = operands[1..].iter().map(|&lane| function.as_constant(lane)).collect();
                let is_dense = end <= size.min((table.stores.len() + MIN_STORES) * MAX_BYTES_PER_STORE);
                if let Some(lanes) = lanes.filter(|_| is_dense) {
                    table.bytes.resize(offset, 0);
                    table.bytes.extend(lanes.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(lane_bytes)));
                    table.stores.push(position);
                }
            }
            (Op::Load(_), _) if function.ty(operands[0]) == Type::Pointer(AddressSpace::Global) => {}
            _ if op.is_pure() => {}
            _ => break,
        }
    }
    (table.stores.len() > MIN_STORES && size <= table.stores.len() * MAX_BYTES_PER_STORE).then_some((id, table))
}
