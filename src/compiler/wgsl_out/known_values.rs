//! Puts the integer arguments and the sizes that a kernel's launches repeat into its code, as constants.

use super::rewrite::{Lowered, Lowering, Rewriter, rewrite_module, substitute};
use super::{KnownValues, Specialization};
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// The values to bind. A shader with them serves fewer launches, so that is none unless the kernel has a loop that they
/// may bound, or a division that they may make cheap.
pub fn worth_binding(module: &Module, specialization: &Specialization) -> KnownValues {
    let gains = |function: &Function| {
        function.body.any(&|Instruction { op, operands, .. }| match op {
            Op::Binary(op) => op.divides_integers() && function.as_constant(operands[1]).is_none(),
            op => op.is_loop(),
        })
    };
    if module.functions.iter().any(gains) { specialization.known.clone() } else { KnownValues::default() }
}

pub fn bind(module: &mut Module, known: &KnownValues) -> Result<(), Diagnostic> {
    let (size_type, kernel) = (module.size_type(), &module.kernels[0]);
    let function = &mut module.functions[kernel.function.index()];
    let with_parameter = |(argument, bits): (usize, &Option<u32>)| {
        bits.map(|bits| (function.body.parameters[kernel.first_parameter(argument)], bits))
    };
    let parameters: Vec<(Value, u32)> = known.arguments.iter().enumerate().filter_map(with_parameter).collect();
    substitute(function, size_type, |builder, value| {
        let &(_, bits) = parameters.iter().find(|(parameter, _)| *parameter == value)?;
        builder.ty(value).is_integer().then(|| builder.constant(builder.ty(value), bits.into()))
    });
    rewrite_module(module, &mut GroupCounts(known.groups))
}

struct GroupCounts([Option<u32>; 3]);

impl Lowering for GroupCounts {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        use WorkItemQuery::{GlobalSize, GroupCount, LocalSize};
        let Op::WorkItem(query @ (GlobalSize | GroupCount), dimension) = instruction.op else {
            return Ok(Lowered::Kept);
        };
        let (Some(count), builder) = (self.0[usize::from(dimension)], &mut rewriter.builder) else {
            return Ok(Lowered::Kept);
        };
        let ty = builder.ty(instruction.results[0]);
        let each = if query == GlobalSize { builder.work_item(LocalSize, dimension, ty) } else { builder.int(ty, 1) };
        Ok(Lowered::value(builder.binary_constant(BinaryOp::Mul, each, count.into())))
    }
}
