//! Which register file each value lives in, and how much of it.

use super::backend::Vendor;
use super::code::{Class, Storage, WORD};
use super::memories::Memories;
use clscope_compiler::analysis::{Uniformity, varies_in_hardware};
use clscope_compiler::ir::*;

pub struct Classes<'a> {
    /// Which values differ between the lanes of a wave.
    pub lanes: Uniformity,
    /// Which values need the vector unit: as well as those that differ between lanes, floats and loads that the scalar
    /// unit cannot make.
    vector_unit: Uniformity,
    is_argument: Vec<bool>,
    /// For 64-bit integers, whether anything depends on the upper half.
    needs_upper_half: Vec<bool>,
    memories: &'a Memories,
    vendor: Vendor,
}

impl<'a> Classes<'a> {
    /// `is_wave_in_a_row` says whether all lanes of a wave are known to share their ids in y and z.
    pub fn of(function: &Function, memories: &'a Memories, vendor: Vendor, is_wave_in_a_row: bool) -> Self {
        let varies = |function: &Function, instruction: &Instruction| {
            use WorkItemQuery::{GlobalId, LocalId};
            let is_shared = is_wave_in_a_row && matches!(instruction.op, Op::WorkItem(GlobalId | LocalId, 1..));
            !is_shared && varies_in_hardware(function, instruction)
        };
        let stale = loads_after_stores(function, memories, vendor == Vendor::Nvidia);
        let needs_vector_unit = |function: &Function, instruction: &Instruction| {
            let Instruction { op, operands, results, .. } = instruction;
            let Some(&result) = results.first() else { return false };
            varies(function, instruction)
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
            lanes: Uniformity::of(function, &varies),
            vector_unit: Uniformity::of(function, &needs_vector_unit),
            is_argument,
            needs_upper_half,
            memories,
            vendor,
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
            // Intel addresses a buffer by an offset of 32 bits.
            Type::Pointer(_) => self.vendor != Vendor::Intel && !self.memories.is_on_chip(value),
            _ => ty == Type::F64,
        };
        Storage { class, width: if ty == Type::F16 { WORD / 2 } else { WORD << u32::from(is_wide) } }
    }
}

/// By value, whether it is a load from global memory that cannot use the scalar cache. That does not see the kernel's
/// own stores, and NVIDIA has none.
fn loads_after_stores(function: &Function, memories: &Memories, lacks_cache: bool) -> Vec<bool> {
    let (mut stale, mut is_written) = (vec![false; function.value_count()], vec![lacks_cache; memories.count()]);
    let (mut position, mut loop_end) = (0, 0);
    function.body.visit(&mut |instruction| {
        let mut note =
            |inner: &Instruction| memories.written_by(inner).into_iter().for_each(|it| is_written[it] = true);
        position += 1;
        note(instruction);
        // In a loop, a store also comes before the loads of the next iteration.
        if instruction.op.is_loop() && position > loop_end {
            loop_end = position + instruction.blocks[0].size();
            instruction.blocks[0].visit(&mut note);
        }
        if let (Op::Load(_), &[pointer]) = (&instruction.op, &instruction.operands[..]) {
            let is_global = function.ty(pointer) == Type::Pointer(AddressSpace::Global);
            instruction.results.iter().for_each(|it| stale[it.index()] = is_global && is_written[memories.of(pointer)]);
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
