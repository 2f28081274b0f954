//! The sub-group and quad built-ins.

use smallvec::smallvec;

use super::function::Lowerer;
use super::shape::by_kind;
use crate::ir::BinaryOp::*;
use crate::ir::Collective::{self, *};
use crate::ir::{Comparison, Op, Scope, Type, Value, Values, WorkItemQuery};
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::tree::ExprId;

impl Lowerer<'_, '_> {
    pub fn subgroup(&mut self, function: Builtin, arguments: &[ExprId], operands: &[Values]) -> Values {
        if function == SubgroupElect {
            let (own, first) = (self.invocation_id(), self.first_active());
            return smallvec![self.builder.compare(Comparison::Eq, own, first)];
        }
        if function == SubgroupBallot {
            // wgpu lets it go without a predicate.
            let predicate = operands.first().map_or_else(|| self.builder.bool(true), |given| given[0]);
            return self.builder.emit(Op::Collective(Scope::SubGroup, Ballot), &[predicate], &[Type::I32; 4]);
        }
        let scalar = self.shape_of(arguments[0]).scalar;
        let (sum, product) = (by_kind(scalar, [FAdd, Add, Add]), by_kind(scalar, [FMul, Mul, Mul]));
        let collective = match function {
            SubgroupAdd => Reduce(sum),
            SubgroupExclusiveAdd => ExclusiveScan(sum),
            SubgroupInclusiveAdd => InclusiveScan(sum),
            SubgroupMul => Reduce(product),
            SubgroupExclusiveMul => ExclusiveScan(product),
            SubgroupInclusiveMul => InclusiveScan(product),
            SubgroupMax => Reduce(by_kind(scalar, [FMax, SMax, UMax])),
            SubgroupMin => Reduce(by_kind(scalar, [FMin, SMin, UMin])),
            SubgroupAnd | SubgroupAll => Reduce(And),
            SubgroupOr | SubgroupAny => Reduce(Or),
            SubgroupXor => Reduce(Xor),
            _ => Shuffle,
        };
        let source = (collective == Shuffle).then(|| self.source_id(function, operands.get(1)));
        operands[0].iter().map(|&lane| self.across_subgroup(collective, lane, source)).collect()
    }

    /// The invocation that a broadcast, shuffle or swap reads from.
    fn source_id(&mut self, function: Builtin, argument: Option<&Values>) -> Value {
        let own = self.invocation_id();
        let given = argument.map_or(own, |argument| self.builder.resize(argument[0], Type::I32, false));
        match function {
            SubgroupBroadcastFirst => self.first_active(),
            SubgroupShuffleDown => self.builder.binary(Add, own, given),
            SubgroupShuffleUp => self.builder.binary(Sub, own, given),
            SubgroupShuffleXor => self.builder.binary(Xor, own, given),
            QuadBroadcast => {
                let quad = self.builder.binary_constant(And, own, !3);
                self.builder.binary(Or, quad, given)
            }
            QuadSwapX => self.builder.binary_constant(Xor, own, 1),
            QuadSwapY => self.builder.binary_constant(Xor, own, 2),
            QuadSwapDiagonal => self.builder.binary_constant(Xor, own, 3),
            _ => given,
        }
    }

    fn invocation_id(&mut self) -> Value {
        self.builder.work_item(WorkItemQuery::SubGroupLocalId, 0, Type::I32)
    }

    fn first_active(&mut self) -> Value {
        let own = self.invocation_id();
        self.across_subgroup(Reduce(UMin), own, None)
    }

    fn across_subgroup(&mut self, collective: Collective, x: Value, source: Option<Value>) -> Value {
        let operands: Values = std::iter::once(x).chain(source).collect();
        self.builder.emit(Op::Collective(Scope::SubGroup, collective), &operands, &[self.builder.ty(x)])[0]
    }
}
