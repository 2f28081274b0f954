//! The sub-group and quad built-ins.

use naga::{CollectiveOperation, Direction, Expression, GatherMode, Handle, Statement, SubgroupOperation};

use super::function::Lowerer;
use super::operator::by_kind;
use crate::ir::BinaryOp::*;
use crate::ir::{BinaryOp, Collective, Op, Scope, Type, Value, Values, WorkItemQuery};

/// WGSL takes an `i32` or a bare number for the invocation to read from, and naga's validator only a `u32`.
pub fn make_indices_unsigned(module: &mut naga::Module) {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    for function in helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        convert_indices(&mut function.body, &mut function.expressions);
    }
}

fn convert_indices(block: &mut naga::Block, expressions: &mut naga::Arena<Expression>) {
    use GatherMode::*;
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        match &mut statement {
            Statement::Block(inner) => convert_indices(inner, expressions),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                convert_indices(first, expressions);
                convert_indices(second, expressions);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| convert_indices(&mut case.body, expressions))
            }
            Statement::SubgroupGather {
                mode:
                    Broadcast(index) | Shuffle(index) | ShuffleDown(index) | ShuffleUp(index) | ShuffleXor(index)
                    | QuadBroadcast(index),
                ..
            } => {
                *index = expressions.append(Expression::As { expr: *index, target: naga::Scalar::U32 }, span);
                block.push(Statement::Emit(naga::Range::new_from_bounds(*index, *index)), span);
            }
            _ => {}
        }
        block.push(statement, span);
    }
}

impl Lowerer<'_, '_> {
    pub fn ballot(&mut self, predicate: Option<Handle<Expression>>) -> Values {
        let predicate = match predicate {
            Some(predicate) => self.values(predicate)[0],
            None => self.builder.bool(true),
        };
        self.builder.emit(Op::Collective(Scope::SubGroup, Collective::Ballot), &[predicate], &[Type::I32; 4])
    }

    pub fn collective(
        &mut self,
        op: SubgroupOperation,
        kind: CollectiveOperation,
        argument: Handle<Expression>,
    ) -> Values {
        let scalar = self.shape_of(argument).scalar;
        let op = match op {
            SubgroupOperation::All | SubgroupOperation::And => And,
            SubgroupOperation::Any | SubgroupOperation::Or => Or,
            SubgroupOperation::Xor => Xor,
            SubgroupOperation::Add => by_kind(scalar, [FAdd, Add, Add]),
            SubgroupOperation::Mul => by_kind(scalar, [FMul, Mul, Mul]),
            SubgroupOperation::Min => by_kind(scalar, [FMin, SMin, UMin]),
            SubgroupOperation::Max => by_kind(scalar, [FMax, SMax, UMax]),
        };
        let collective = match kind {
            CollectiveOperation::Reduce => Collective::Reduce(op),
            CollectiveOperation::InclusiveScan => Collective::InclusiveScan(op),
            CollectiveOperation::ExclusiveScan => Collective::ExclusiveScan(op),
        };
        self.values(argument).into_iter().map(|lane| self.across_sub_group(collective, &[lane])).collect()
    }

    pub fn gather(&mut self, mode: GatherMode, argument: Handle<Expression>) -> Values {
        let lane_id = self.builder.work_item(WorkItemQuery::SubGroupLocalId, 0, Type::I32);
        let source_id = match mode {
            GatherMode::BroadcastFirst => self.across_sub_group(Collective::Reduce(UMin), &[lane_id]),
            GatherMode::Broadcast(index) | GatherMode::Shuffle(index) => self.values(index)[0],
            GatherMode::ShuffleDown(delta) => self.relative(Add, lane_id, delta),
            GatherMode::ShuffleUp(delta) => self.relative(Sub, lane_id, delta),
            GatherMode::ShuffleXor(mask) => self.relative(Xor, lane_id, mask),
            GatherMode::QuadBroadcast(index) => {
                let quad = self.builder.binary_constant(And, lane_id, !3);
                self.relative(Or, quad, index)
            }
            GatherMode::QuadSwap(Direction::X) => self.builder.binary_constant(Xor, lane_id, 1),
            GatherMode::QuadSwap(Direction::Y) => self.builder.binary_constant(Xor, lane_id, 2),
            GatherMode::QuadSwap(Direction::Diagonal) => self.builder.binary_constant(Xor, lane_id, 3),
        };
        let lanes = self.values(argument);
        lanes.into_iter().map(|lane| self.across_sub_group(Collective::Shuffle, &[lane, source_id])).collect()
    }

    fn relative(&mut self, op: BinaryOp, lane_id: Value, amount: Handle<Expression>) -> Value {
        let amount = self.values(amount)[0];
        self.builder.binary(op, lane_id, amount)
    }

    fn across_sub_group(&mut self, collective: Collective, operands: &[Value]) -> Value {
        self.builder.emit(Op::Collective(Scope::SubGroup, collective), operands, &[self.builder.ty(operands[0])])[0]
    }
}
