//! Reduces the work-item functions to WGSL's built-in values.
//!
//! Those count from zero in each dispatch and have 32 bits. So the global offset, and the first group of a dispatch
//! that is only a part of its launch, come from uniforms:
//!
//! ```text
//! get_global_id(0) = global_invocation_id.x + first_group_x * local_size_x + global_offset_x
//! ```

use super::objects::Objects;
use super::rewrite::{Lowered, Lowering, Rewriter, rewrite};
use super::words::Words;
use super::{Magnitude, Specialization, UniformValue};
use crate::diagnostic::Diagnostic;

use crate::ir::*;

pub fn lower(module: &mut Module, objects: &mut Objects, specialization: &Specialization) -> Result<(), Diagnostic> {
    let size_type = module.size_type();
    let mut queries = Queries { globals: &mut module.globals, objects, specialization };
    module.functions.iter_mut().try_for_each(|function| rewrite(function, size_type, &mut queries))
}

/// Computes the number of work-items in a group.
pub fn group_size(builder: &mut Builder) -> Value {
    let [x, y, z] = [0, 1, 2].map(|dimension| builder.work_item(WorkItemQuery::LocalSize, dimension, Type::I32));
    let plane = builder.op(BinaryOp::Mul, x, y);
    builder.op(BinaryOp::Mul, plane, z)
}

struct Queries<'a> {
    globals: &'a mut Vec<Global>,
    objects: &'a mut Objects,
    specialization: &'a Specialization,
}

impl Lowering for Queries<'_> {
    fn lower(&mut self, rewriter: &mut Rewriter, instruction: &Instruction) -> Result<Lowered, Diagnostic> {
        let Op::WorkItem(query, dimension) = instruction.op else { return Ok(Lowered::Kept) };
        let builder = &mut rewriter.builder;
        let is_wide = self.specialization.integers.ids[usize::from(dimension)] == Magnitude::ULong;
        let answer =
            if is_wide { self.wide_answer(builder, query, dimension) } else { self.answer(builder, query, dimension) };
        Ok(Lowered::value(builder.resize(answer, builder.ty(instruction.results[0]), false)))
    }
}

impl Queries<'_> {
    /// Answers a query in a launch whose global ids need more than 32 bits. Group ids always fit 32.
    fn wide_answer(&mut self, builder: &mut Builder, query: WorkItemQuery, dimension: u8) -> Value {
        use WorkItemQuery::*;
        let mut wide = |builder: &mut Builder, query| {
            let word = self.answer(builder, query, dimension);
            builder.resize(word, Type::I64, false)
        };
        match query {
            GlobalOffset => {
                let (low, name) = (self.answer(builder, query, dimension), format!("global_offset_high_{dimension}"));
                let high =
                    self.objects.uniform(self.globals, builder, &name, UniformValue::GlobalOffsetHigh { dimension });
                builder.reinterpret(&[low, high], Type::I64)[0]
            }
            GlobalId => {
                let [group, size, local] = [GroupId, LocalSize, LocalId].map(|query| wide(builder, query));
                let (before, offset) =
                    (builder.binary(BinaryOp::Mul, group, size), self.wide_answer(builder, GlobalOffset, dimension));
                let id = builder.binary(BinaryOp::Add, before, local);
                builder.binary(BinaryOp::Add, id, offset)
            }
            GlobalSize => {
                let [count, size] = [GroupCount, LocalSize].map(|query| wide(builder, query));
                builder.binary(BinaryOp::Mul, count, size)
            }
            _ => self.answer(builder, query, dimension),
        }
    }

    /// Answers a query in 32 bits.
    fn answer(&mut self, builder: &mut Builder, query: WorkItemQuery, dimension: u8) -> Value {
        use WorkItemQuery::*;
        let is_split = self.specialization.split;
        let built_in = |builder: &mut Builder, query| builder.work_item(query, dimension, Type::I32);
        let mut uniform = |builder: &mut Builder, name: &str, value| {
            let name = format!("{name}_{}", ["x", "y", "z"][usize::from(dimension)]);
            self.objects.uniform(self.globals, builder, &name, value)
        };
        match query {
            GlobalOffset if self.specialization.zero_offset => builder.word(0),
            GlobalOffset => uniform(builder, "global_offset", UniformValue::GlobalOffset { dimension }),
            GroupCount if is_split => uniform(builder, "group_count", UniformValue::GroupCount { dimension }),
            GroupId if is_split => {
                let first = uniform(builder, "first_group", UniformValue::GroupOffset { dimension });
                let id = built_in(builder, GroupId);
                builder.op(BinaryOp::Add, id, first)
            }
            GlobalId => {
                let mut id = built_in(builder, query);
                if is_split {
                    let first = uniform(builder, "first_group", UniformValue::GroupOffset { dimension });
                    let size = built_in(builder, LocalSize);
                    let before = builder.op(BinaryOp::Mul, first, size);
                    id = builder.op(BinaryOp::Add, id, before);
                }
                let offset = self.answer(builder, GlobalOffset, dimension);
                builder.op(BinaryOp::Add, id, offset)
            }
            GlobalSize => {
                let (count, size) = (self.answer(builder, GroupCount, dimension), built_in(builder, LocalSize));
                builder.op(BinaryOp::Mul, count, size)
            }
            WorkDimensions => self.objects.uniform(self.globals, builder, "work_dim", UniformValue::WorkDimensions),
            _ => built_in(builder, query),
        }
    }
}
