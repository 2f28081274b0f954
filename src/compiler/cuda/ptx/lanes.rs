//! The PTX instructions by which the lanes of a warp exchange values.

use super::{Assembler, Statement};
use crate::ir::BinaryOp::*;
use crate::ir::*;

pub(super) const WHOLE_WARP: &str = "-1";

pub(super) fn lane(builder: &mut Builder) -> Value {
    builder.work_item(WorkItemQuery::SubGroupLocalId, 0, Type::I32)
}

/// The `value` of lane `first + offset`.
pub(super) fn from_lane(builder: &mut Builder, value: Value, first: Value, offset: u64) -> Value {
    let source = builder.binary_constant(Add, first, offset);
    builder.value(Op::Collective(Scope::SubGroup, Collective::Shuffle), &[value, source], builder.ty(value))
}

/// In a matrix of 8 by 8 that a warp holds, this lane's row, and the first of its two columns.
pub(super) fn place_in_matrix(builder: &mut Builder) -> (Value, Value) {
    let lane = lane(builder);
    let pair = builder.binary_constant(And, lane, 3);
    (builder.binary_constant(LShr, lane, 2), builder.binary_constant(Shl, pair, 1))
}

impl Assembler<'_, '_> {
    /// Says which lanes must arrive, and gives that mask.
    pub(super) fn meet(&mut self, mask: &str) -> Option<Value> {
        let mask = self.read(mask, Type::I32)?;
        self.builder.emit(Op::Remark { remark: Remark::Meeting, is_kept: true }, &[mask], &[]);
        Some(mask)
    }

    pub(super) fn shuffle(&mut self, statement: &Statement) -> Option<()> {
        let (&["sync", mode, "b32"], &[results, x, by, control, mask]) =
            (&statement.suffixes[..], &statement.operands[..])
        else {
            return None;
        };
        let &[x, by, control] = &self.read_all(&[x, by, control], Type::I32)?[..] else { return None };
        self.meet(mask)?;
        let builder = &mut *self.builder;
        let (lane, segment) = (lane(builder), builder.binary_constant(LShr, control, 8));
        let by = builder.binary_constant(And, by, 31);
        // The lane's own bits where `segment` is set, and those of `inner` elsewhere.
        let within_segment = |builder: &mut Builder, inner| {
            let differing = builder.binary(Xor, lane, inner);
            let taken = builder.binary(And, differing, segment);
            let merged = builder.binary(Xor, inner, taken);
            builder.binary_constant(And, merged, 31)
        };
        let bound = within_segment(builder, control);
        let source = match mode {
            "up" => builder.binary(Sub, lane, by),
            "down" => builder.binary(Add, lane, by),
            "bfly" => builder.binary(Xor, lane, by),
            "idx" => within_segment(builder, by),
            _ => return None,
        };
        let (low, high) = if mode == "up" { (bound, source) } else { (source, bound) };
        let is_valid = builder.compare(Comparison::SLe, low, high);
        let source = builder.select(is_valid, source, lane);
        let value = from_lane(builder, x, source, 0);
        self.write_all(&results.split('|').map(str::trim).collect::<Vec<_>>(), &[value, is_valid])
    }

    pub(super) fn across_lanes(&mut self, statement: &Statement, sources: &[&str]) -> Option<Value> {
        match (statement.name, &statement.suffixes[..], sources) {
            ("activemask", ["b32"], []) => self.read("1", Type::Bool).map(|vote| self.ballot(vote)),
            ("vote", &["sync", mode, _], [vote, mask]) => {
                let (vote, mask) = (self.read(vote, Type::Bool)?, self.meet(mask)?);
                let vote = if mode == "all" { self.builder.unary(UnaryOp::Not, vote) } else { vote };
                let (votes, none) = (self.ballot(vote), self.builder.constant(Type::I32, 0));
                let votes = self.builder.binary(And, votes, mask);
                match mode {
                    "ballot" => Some(votes),
                    "all" => Some(self.builder.compare(Comparison::Eq, votes, none)),
                    "any" => Some(self.builder.compare(Comparison::Ne, votes, none)),
                    _ => None,
                }
            }
            ("redux", &["sync", operation, ty @ ("s32" | "u32" | "b32")], [x, mask]) => {
                let op = super::memory::combining(operation, Type::I32, ty == "s32")?;
                let (x, mask) = (self.read(x, Type::I32)?, self.meet(mask)?);
                let is_whole = self.builder.function.as_constant(mask) == Some(u32::MAX.into());
                is_whole.then(|| {
                    self.builder.value(Op::Collective(Scope::SubGroup, Collective::Reduce(op)), &[x], Type::I32)
                })
            }
            ("movmatrix", ["sync", "aligned", "m8n8", "trans", "b16"], [x]) => {
                let (x, _, builder) = (self.read(x, Type::I32)?, self.meet(WHOLE_WARP)?, &mut *self.builder);
                let (row, column) = place_in_matrix(builder);
                let (start, pair) = (builder.binary_constant(Shl, column, 2), builder.binary_constant(LShr, row, 1));
                // The shift takes its count modulo 32.
                let (holder, shift) = (builder.binary(Add, start, pair), builder.binary_constant(Shl, row, 4));
                let halves = [0, 4].map(|next_row| {
                    let word = from_lane(builder, x, holder, next_row);
                    let half = builder.binary(LShr, word, shift);
                    builder.resize(half, Type::I16, false)
                });
                Some(builder.reinterpret(&halves, Type::I32)[0])
            }
            _ => None,
        }
    }

    fn ballot(&mut self, vote: Value) -> Value {
        self.builder.emit(Op::Collective(Scope::SubGroup, Collective::Ballot), &[vote], &[Type::I32; 4])[0]
    }
}
