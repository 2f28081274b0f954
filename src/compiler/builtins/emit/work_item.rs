//! The work-item functions.

use super::Call;
use crate::ir::{Type, Value, WorkItemQuery};

impl Call<'_, '_> {
    pub(super) fn work_item(&mut self) -> Value {
        use WorkItemQuery::*;
        let query = match &self.name["get_".len()..] {
            "global_id" => GlobalId,
            "local_id" => LocalId,
            "group_id" => GroupId,
            "global_size" => GlobalSize,
            "local_size" | "enqueued_local_size" => LocalSize,
            "num_groups" => GroupCount,
            "global_offset" => GlobalOffset,
            "work_dim" => WorkDimensions,
            "local_linear_id" => LocalLinearId,
            "global_linear_id" => return self.global_linear_id(),
            "sub_group_size" => SubGroupSize,
            "max_sub_group_size" => MaxSubGroupSize,
            "sub_group_id" => SubGroupId,
            "sub_group_local_id" => SubGroupLocalId,
            _ => SubGroupCount,
        };
        let ty = self.result_type();
        let Some(&&[dimension]) = self.arguments.first() else { return self.builder.work_item(query, 0, ty) };
        // The dimension need not be a constant, so choose among the three. Past them, a size is 1 and an id is 0.
        let is_size = matches!(query, GlobalSize | LocalSize | GroupCount);
        let mut result = self.builder.constant(ty, is_size.into());
        for candidate in (0..3).rev() {
            let is_chosen = self.eq(dimension, u64::from(candidate));
            if self.builder.function.as_constant(is_chosen) != Some(0) {
                let value = self.builder.work_item(query, candidate, ty);
                result = self.select(is_chosen, value, result);
            }
        }
        result
    }

    fn global_linear_id(&mut self) -> Value {
        let ty = self.builder.size_type;
        let ids = [0, 1, 2].map(|dimension| {
            let id = self.builder.work_item(WorkItemQuery::GlobalId, dimension, ty);
            let offset = self.builder.work_item(WorkItemQuery::GlobalOffset, dimension, ty);
            self.sub(id, offset)
        });
        self.linear_id(&ids, WorkItemQuery::GlobalSize)
    }

    /// Numbers a point of a grid, with its first coordinate varying fastest.
    pub(super) fn linear_id(&mut self, ids: &[Value], extent: WorkItemQuery) -> Value {
        let mut linear = ids[ids.len() - 1];
        for (dimension, &id) in ids.iter().enumerate().rev().skip(1) {
            let size = self.builder.work_item(extent, dimension as u8, self.ty(id));
            let scaled = self.mul(linear, size);
            linear = self.add(scaled, id);
        }
        linear
    }

    /// The number of work-items in the group.
    pub(super) fn group_size(&mut self, ty: Type) -> Value {
        let [x, y, z] = [0, 1, 2].map(|dimension| self.builder.work_item(WorkItemQuery::LocalSize, dimension, ty));
        let plane = self.mul(x, y);
        self.mul(plane, z)
    }

    /// A query that has no dimension, as an `i32`.
    pub(super) fn query(&mut self, query: WorkItemQuery) -> Value {
        self.builder.work_item(query, 0, Type::I32)
    }
}
