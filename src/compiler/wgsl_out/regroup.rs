//! Lets a dispatch have other groups than the launch, and gives each work-item the ids that the launch would.
//!
//! - A *folded* dispatch lays one long row of groups out in several, since WebGPU limits each dimension to 65,535.
//! - With `memory::share_words`, one invocation runs several work-items, so there are fewer groups.
//!
//! Either may round the dispatch up. The uniforms say how many of the launch's groups it stands for.

use super::UniformValue;
use super::objects::Objects;
use super::rewrite::{Lowered, Lowering, Rewriter, rewrite_module};
use super::words::Words;
use crate::diagnostic::Diagnostic;
use crate::ir::*;

/// The work-items of so many groups can still be counted in 32 bits.
const MAX_FOLDED_GROUPS: u32 = 1 << 21;

/// How the groups of a dispatch follow from those of the launch that it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Regrouping {
    /// How many work-items, which are neighbours in the first dimension, each invocation runs.
    pub items_per_invocation: u32,
    pub is_folded: bool,
}

impl Regrouping {
    pub const NONE: Self = Self { items_per_invocation: 1, is_folded: false };

    /// The most groups of a launch, in one dimension, that one dispatch runs. `limit` is WebGPU's.
    pub fn most_groups(self, limit: u32) -> u32 {
        if self.is_folded { MAX_FOLDED_GROUPS } else { limit }
    }

    /// The size of the dispatch that runs these groups of a launch.
    pub fn dispatch_size(self, [x, y, z]: [u32; 3], limit: u32) -> [u32; 3] {
        let x = x.div_ceil(self.items_per_invocation);
        let rows = x.div_ceil(limit);
        if self.is_folded { [x.div_ceil(rows), rows, z] } else { [x, y, z] }
    }
}

/// How many groups of the launch the dispatch runs, in the first dimension.
pub fn groups_to_run(globals: &mut Vec<Global>, objects: &mut Objects, builder: &mut Builder) -> Value {
    objects.uniform(globals, builder, "groups_to_run", UniformValue::DispatchGroups)
}

/// Ends the invocation unless `id` is below `count`.
pub fn return_past(builder: &mut Builder, id: Value, count: Value) {
    let is_past = builder.compare(Comparison::ULe, count, id);
    builder.if_then(is_past, |builder| builder.exit(Jump::Return, &[]));
}

/// Must run after the work-item functions are lowered. The launch has one group in its second dimension.
pub fn fold(module: &mut Module, objects: &mut Objects) -> Result<(), Diagnostic> {
    let (size_type, function) = (module.size_type(), module.kernels[0].function);
    let mut builder = Builder::new(&mut module.functions[function.index()], size_type);
    let group = builder.work_item(WorkItemQuery::GroupId, 0, Type::I32);
    let count = groups_to_run(&mut module.globals, objects, &mut builder);
    return_past(&mut builder, group, count);
    let guard = builder.take_instructions();
    builder.function.body.instructions.splice(0..0, guard);
    rewrite_module(module, &mut Unfolding)
}

struct Unfolding;

impl Lowering for Unfolding {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        use WorkItemQuery::*;
        let Op::WorkItem(query @ (GlobalId | GroupId), dimension @ (0 | 1)) = instruction.op else {
            return Ok(Lowered::Kept);
        };
        let builder = &mut rewriter.builder;
        let [column, row, columns, size, local] =
            [(GroupId, 0), (GroupId, 1), (GroupCount, 0), (LocalSize, dimension), (LocalId, dimension)]
                .map(|(query, dimension)| builder.work_item(query, dimension, Type::I32));
        let above = builder.op(BinaryOp::Mul, row, columns);
        let group = if dimension == 0 { builder.op(BinaryOp::Add, above, column) } else { builder.word(0) };
        let before = builder.op(BinaryOp::Mul, group, size);
        Ok(Lowered::value(if query == GroupId { group } else { builder.op(BinaryOp::Add, before, local) }))
    }
}
