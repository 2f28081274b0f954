//! The work-group and sub-group functions.

use smallvec::smallvec;

use super::Call;
use super::ops::{last_word, named_operation};
use crate::ir::WorkItemQuery::{LocalSize, MaxSubGroupSize, SubGroupLocalId, SubGroupSize};
use crate::ir::*;

/// A bit for each work-item of a sub-group, in four words.
type Mask = [Value; 4];
/// Shifting a bit's position right by this gives its word.
const WORD_SHIFT: u64 = 5;

impl Call<'_, '_> {
    pub(super) fn collective(&mut self) -> Values {
        let word = last_word(self.name);
        self.remark_requirements(word);
        match word {
            "ballot" if self.name == "sub_group_ballot" => {
                let predicate = self.ne(self.scalar(0), 0);
                self.builder.emit(Op::Collective(Scope::SubGroup, Collective::Ballot), &[predicate], &[Type::I32; 4])
            }
            _ if self.name.contains("ballot") => smallvec![self.read_ballot(word)],
            "mask" => self.relative_mask()[..].into(),
            _ if self.name.contains("shuffle") || self.name.contains("broadcast") => self.broadcast_or_shuffle(word),
            "elect" => {
                let (id, first) = (self.query(SubGroupLocalId), self.first_active());
                let is_first = self.eq(id, first);
                smallvec![self.builder.resize(is_first, Type::I32, false)]
            }
            "equal" => {
                let (x, first) = (self.scalar(0), self.first_active());
                let other = self.emit_collective(Collective::Shuffle, &[x, first]);
                let comparison = if self.element().is_float() { Comparison::FEq } else { Comparison::Eq };
                let is_equal = self.builder.compare(comparison, x, other);
                let is_equal = self.builder.resize(is_equal, Type::I32, false);
                smallvec![self.emit_collective(Collective::Reduce(BinaryOp::And), &[is_equal])]
            }
            _ => smallvec![self.reduce_or_scan(word)],
        }
    }

    fn scope(&self) -> Scope {
        if self.name.starts_with("work_group") { Scope::WorkGroup } else { Scope::SubGroup }
    }

    /// Tells the checker which work-items must call the function together, and which arguments they must agree on.
    /// Shuffles, ballots and the `non_uniform` functions work on whichever work-items are active.
    fn remark_requirements(&mut self, word: &str) {
        let scope = self.scope();
        let needs_whole_sub_group = ["all", "any", "broadcast", "reduce_", "scan_"];
        let rest = self.name.strip_prefix("sub_group_").filter(|_| word != "first");
        if rest.is_some_and(|rest| needs_whole_sub_group.iter().any(|start| rest.starts_with(start))) {
            self.builder.remark(Remark::WholeSubGroup, &[]);
        }
        if self.name == "sub_group_inverse_ballot" {
            self.builder.remark(Remark::Agreed(scope, Agreement::Ballot), self.arguments[0]);
        }
        if word == "broadcast" {
            let ids = self.arguments[1..].concat();
            self.builder.remark(Remark::Agreed(scope, Agreement::BroadcastId), &ids);
            for (dimension, &id) in (0..).zip(&ids) {
                let length = match (scope, ids.len()) {
                    (Scope::SubGroup, _) => self.query(SubGroupSize),
                    (Scope::WorkGroup, 1) => self.group_size(self.ty(id)),
                    (Scope::WorkGroup, _) => self.builder.work_item(LocalSize, dimension, self.ty(id)),
                };
                self.builder.bound(Bounded::Broadcast, id, length);
            }
        }
    }

    fn emit_collective(&mut self, collective: Collective, operands: &[Value]) -> Value {
        let scope = self.scope();
        self.builder.emit(Op::Collective(scope, collective), operands, &[self.ty(operands[0])])[0]
    }

    fn first_active(&mut self) -> Value {
        let id = self.query(SubGroupLocalId);
        self.emit_collective(Collective::Reduce(BinaryOp::UMin), &[id])
    }

    /// `any` and `all` are reductions too.
    fn reduce_or_scan(&mut self, word: &str) -> Value {
        let op = named_operation(word, self.element());
        let collective = match self.name {
            name if name.contains("inclusive") => Collective::InclusiveScan(op),
            name if name.contains("exclusive") => Collective::ExclusiveScan(op),
            _ => Collective::Reduce(op),
        };
        if !matches!(word, "all" | "any") && !self.name.contains("logical") {
            return self.emit_collective(collective, &[self.scalar(0)]);
        }
        let predicate = self.ne(self.scalar(0), 0);
        let predicate = self.builder.resize(predicate, Type::I32, false);
        let result = self.emit_collective(collective, &[predicate]);
        // An exclusive scan starts `and` with every bit set.
        if collective == Collective::ExclusiveScan(BinaryOp::And) { self.and(result, 1) } else { result }
    }

    fn broadcast_or_shuffle(&mut self, word: &str) -> Values {
        let operand = self.scalar(self.arguments.len() - 1);
        let source = match word {
            "first" => self.first_active(),
            "xor" | "up" | "down" => {
                let id = self.query(SubGroupLocalId);
                let op = match word {
                    "xor" => BinaryOp::Xor,
                    "up" => BinaryOp::Sub,
                    _ => BinaryOp::Add,
                };
                self.builder.binary(op, id, operand)
            }
            _ => {
                let ids: Values = self.arguments[1..].iter().map(|id| id[0]).collect();
                let ids: Values = ids.into_iter().map(|id| self.builder.resize(id, Type::I32, false)).collect();
                self.linear_id(&ids, LocalSize)
            }
        };
        if self.name.starts_with("intel") && matches!(word, "up" | "down") {
            return self.shuffle_pair(source, word == "up");
        }
        self.each_lane(|call, [x, ..]| call.emit_collective(Collective::Shuffle, &[x, source]))
    }

    /// Intel's `shuffle_up` and `shuffle_down`, which take two values. A source past the sub-group's edge wraps around,
    /// and reads the other value.
    fn shuffle_pair(&mut self, source: Value, is_up: bool) -> Values {
        let size = self.query(MaxSubGroupSize);
        let is_inside = self.ult(source, size);
        let wrapped = if is_up { self.add(source, size) } else { self.sub(source, size) };
        let source = self.select(is_inside, source, wrapped);
        self.each_lane(|call, [first, second, _]| {
            let [first, second] = [first, second].map(|x| call.emit_collective(Collective::Shuffle, &[x, source]));
            if is_up { call.select(is_inside, second, first) } else { call.select(is_inside, first, second) }
        })
    }

    /// A mask whose first `count` bits are set.
    fn mask_below(&mut self, count: Value) -> Mask {
        let (word, one) = (self.lshr(count, WORD_SHIFT), self.builder.constant(Type::I32, 1));
        let bit = self.shl(one, count);
        let partial = self.sub(bit, 1);
        [0, 1, 2, 3].map(|index| {
            let (is_past, is_last) = (self.ult(word, index), self.eq(word, index));
            let whole = self.not(is_past);
            let whole = self.builder.resize(whole, Type::I32, true);
            self.select(is_last, partial, whole)
        })
    }

    /// `get_sub_group_lt_mask` and the others like it.
    fn relative_mask(&mut self) -> Mask {
        let (id, size) = (self.query(SubGroupLocalId), self.query(SubGroupSize));
        let next = self.add(id, 1);
        let (start, end) = match last_word(self.name.trim_end_matches("_mask")) {
            "lt" => return self.mask_below(id),
            "le" => return self.mask_below(next),
            "eq" => (id, next),
            "ge" => (id, size),
            _ => (next, size),
        };
        let (start, end) = (self.mask_below(start), self.mask_below(end));
        [0, 1, 2, 3].map(|index| self.xor(start[index], end[index]))
    }

    /// The functions that test, count or find the bits of a ballot.
    fn read_ballot(&mut self, word: &str) -> Value {
        let (ballot, id) = (self.arguments[0], self.query(SubGroupLocalId));
        let limit = match word {
            "ballot" | "extract" => {
                let position = if word == "extract" { self.scalar(1) } else { id };
                let index = self.lshr(position, WORD_SHIFT);
                let bits = self.pick(ballot, index);
                let shifted = self.lshr(bits, position);
                return self.and(shifted, 1);
            }
            "scan" if self.name.contains("inclusive") => self.add(id, 1),
            "scan" => id,
            _ => self.query(SubGroupSize),
        };
        let mask = self.mask_below(limit);
        let mut result = self.builder.constant(Type::I32, 0);
        // The last word that has a set bit decides, so the search for the lowest bit goes downward.
        for index in if word == "lsb" { [3, 2, 1, 0] } else { [0, 1, 2, 3] } {
            let bits = self.and(ballot[index], mask[index]);
            let position = match word {
                "lsb" => self.builder.unary(UnaryOp::CountTrailingZeros, bits),
                "msb" => {
                    let zeros = self.builder.unary(UnaryOp::CountLeadingZeros, bits);
                    self.xor(zeros, 31)
                }
                _ => {
                    let count = self.builder.unary(UnaryOp::PopCount, bits);
                    result = self.add(result, count);
                    continue;
                }
            };
            let (position, is_found) = (self.add(position, 32 * index as u64), self.ne(bits, 0));
            result = self.select(is_found, position, result);
        }
        result
    }
}
