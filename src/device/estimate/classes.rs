//! Which register file each value lives in, and how much of it.

use super::code::{Class, Storage, WORD};
use clscope_compiler::analysis::{Uniformity, varies_in_hardware};
use clscope_compiler::ir::*;

pub struct Classes {
    /// Which values differ between the lanes of a wave.
    pub lanes: Uniformity,
    /// Which values need the vector unit: as well as those that differ between lanes, floats and loads that the scalar
    /// unit cannot make.
    vector_unit: Uniformity,
    is_argument: Vec<bool>,
    /// For 64-bit integers, whether anything depends on the upper half.
    needs_upper_half: Vec<bool>,
}

impl Classes {
    pub fn of(function: &Function) -> Self {
        let stale = loads_after_stores(function);
        let needs_vector_unit = |function: &Function, instruction: &Instruction| {
            let Instruction { op, operands, results, .. } = instruction;
            let Some(&result) = results.first() else { return false };
            varies_in_hardware(function, instruction)
                || match op {
                    Op::Load(access) => {
                        let is_local = function.ty(operands[0]) == Type::Pointer(AddressSpace::Local);
                        is_local || access.volatile || access.align < 4 || stale[result.index()]
                    }
                    Op::Select | Op::Compare(_) | Op::Convert(Conversion::Bitcast) => false,
                    Op::Builtin(_) => true,
                    _ => op.is_pure() && operands.iter().chain(results).any(|&value| function.ty(value).is_float()),
                }
        };
        let mut is_argument = vec![false; function.value_count()];
        function.body.parameters.iter().for_each(|parameter| is_argument[parameter.index()] = true);
        function.body.visit(&mut |instruction| {
            if matches!(instruction.op, Op::WorkItem(..) | Op::BufferSize | Op::ImageProperty(_)) {
                is_argument[instruction.results[0].index()] = true;
            }
        });
        let mut needs_upper_half = vec![false; function.value_count()];
        demand_upper_halves(function, &function.body, &mut needs_upper_half);
        Self {
            lanes: Uniformity::of(function, &varies_in_hardware),
            vector_unit: Uniformity::of(function, &needs_vector_unit),
            is_argument,
            needs_upper_half,
        }
    }

    pub fn storage(&self, function: &Function, value: Value) -> Storage {
        let ty = function.ty(value);
        let class = match ty {
            Type::Bool => Class::Mask,
            _ if !self.lanes.is_uniform(value) => Class::Varying,
            _ if !self.vector_unit.is_uniform(value) => Class::Uniform,
            _ if self.is_argument[value.index()] => Class::Argument,
            _ => Class::Scalar,
        };
        let is_wide = match ty {
            Type::I64 => self.needs_upper_half[value.index()],
            Type::Pointer(space) => !matches!(space, AddressSpace::Local | AddressSpace::Private),
            _ => ty == Type::F64,
        };
        Storage { class, width: if ty == Type::F16 { WORD / 2 } else { WORD << u32::from(is_wide) } }
    }
}

/// The scalar cache does not see the kernel's own stores, so global loads that may follow one cannot use it.
fn loads_after_stores(function: &Function) -> Vec<bool> {
    let is_global = |pointer: Value| function.ty(pointer) == Type::Pointer(AddressSpace::Global);
    let stores = |instruction: &Instruction| {
        matches!(instruction.op, Op::Store(_) | Op::Copy { .. } | Op::Atomic(..)) && is_global(instruction.operands[0])
    };
    let (mut stale, mut has_stored) = (vec![false; function.value_count()], false);
    function.body.visit(&mut |instruction| {
        has_stored =
            has_stored || stores(instruction) || instruction.op.is_loop() && instruction.blocks[0].any(&stores);
        if let Op::Load(_) = instruction.op {
            stale[instruction.results[0].index()] = has_stored && is_global(instruction.operands[0]);
        }
    });
    stale
}

/// Marks the values whose upper 32 bits are used. It walks backwards, so that a value's users are seen before it.
fn demand_upper_halves(function: &Function, block: &Block, needed: &mut [bool]) {
    use BinaryOp::*;
    block.exit.values.iter().for_each(|value| needed[value.index()] = true);
    for Instruction { op, operands, results, blocks, .. } in block.instructions.iter().rev() {
        blocks.iter().for_each(|inner| demand_upper_halves(function, inner, needed));
        let needs_operands = match op {
            Op::Convert(Conversion::Truncate) => false,
            Op::Offset { .. } => {
                !matches!(function.ty(operands[0]), Type::Pointer(AddressSpace::Local | AddressSpace::Private))
            }
            Op::Binary(Add | Sub | Mul | Shl | And | Or | Xor) | Op::Select => needed[results[0].index()],
            _ => true,
        };
        operands.iter().for_each(|operand| needed[operand.index()] |= needs_operands);
        // Local ids and sizes are known to be small.
        if let Op::WorkItem(query, _) = op {
            needed[results[0].index()] &= *query == WorkItemQuery::GlobalId;
        }
    }
}
