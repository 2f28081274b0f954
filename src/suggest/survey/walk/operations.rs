//! The formula of each operation's result, and the conditions that follow from a comparison.

use super::{Known, MAX_PATH, Path, Walker, Way};
use crate::compiler::ir::*;
use crate::suggest::survey::formula::{Atom, Formula, Origins};
use crate::suggest::survey::scalars::Place;
use crate::suggest::survey::{Action, arithmetic};

impl Walker<'_> {
    /// The results that have a formula, which are the first.
    pub(super) fn operation(&mut self, instruction: &Instruction, operands: &[Known]) -> Vec<Known> {
        self.survey.synchronizes |= instruction.op.synchronizes();
        let ty = |values: &[Value]| values.last().map_or(Type::I32, |&value| self.function.ty(value));
        let (operand_type, result_type) = (ty(&instruction.operands), ty(&instruction.results));
        let result = match instruction.op {
            Op::Load(_) | Op::UniformLoad => return self.load(&operands[0], result_type, instruction.results.len()),
            Op::Store(_) => self.access(&operands[0], operand_type, operands.len() - 1, Action::Write),
            Op::Zero { bytes, .. } => self.access(&operands[0], Type::I8, bytes as usize, Action::Write),
            Op::Copy { bytes, .. } => {
                self.access(&operands[1], Type::I8, bytes as usize, Action::Read);
                self.access(&operands[0], Type::I8, bytes as usize, Action::Write)
            }
            Op::Atomic(AtomicOp::Load, _) => return self.load(&operands[0], result_type, 1),
            Op::Atomic(op, _) => {
                let update = if let AtomicOp::Update(op) = op { Some(op) } else { None };
                self.access(&operands[0], operand_type, 1, Action::Atomic(update))
            }
            Op::Builtin(ref signature) => self.image_access(signature, operands),
            Op::Offset { stride } => Some(Known {
                root: operands[0].root,
                ..operands[0].formula.plus(stride.into(), &operands[1].formula).into()
            }),
            Op::WorkItem(query, axis) => self.query(query, axis.into()).map(Known::from),
            Op::BufferSize | Op::ImageProperty(_) => self.size(&instruction.op, &operands[0]).map(Known::from),
            Op::Compare(comparison) => Some(self.compare(comparison, operands)),
            Op::Select => {
                let way = |truth: usize| Way {
                    path: operands[0].implies[truth].clone(),
                    values: vec![operands[2 - truth].clone()],
                };
                self.survey.uses.branches = self.survey.uses.branches.union(self.origins(&operands[..1]));
                Some(self.merge(&[way(0), way(1)], 0))
            }
            Op::Unary(UnaryOp::Not) | Op::Binary(BinaryOp::And | BinaryOp::Or) if result_type == Type::Bool => {
                Some(self.logic(&instruction.op, operands))
            }
            Op::Binary(op) => self.binary(op, operands).map(Known::from),
            // A float that the launch gives may be a size, as in `u32(matrix.size.x)`.
            Op::Convert(Conversion::FloatToSigned | Conversion::FloatToUnsigned) => Some(operands[0].clone()),
            Op::Convert(_) if !result_type.is_float() && !operand_type.is_float() => Some(operands[0].clone()),
            _ => None,
        };
        Vec::from_iter(result)
    }

    fn binary(&mut self, op: BinaryOp, operands: &[Known]) -> Option<Formula> {
        // WGSL clamps each index to its array's length, and a float to what an integer can hold.
        let is_length = |index: usize| self.survey.scalars[index].place == Place::Length;
        let is_limit = |value: &Known| {
            let origins = self.survey.origins(&value.formula);
            match op {
                BinaryOp::UMin => {
                    !origins.varies() && !origins.scalars.is_empty() && origins.scalars.iter().all(is_length)
                }
                _ => matches!(op, BinaryOp::FMin | BinaryOp::FMax) && value.formula.as_constant().is_some(),
            }
        };
        if let Some(limit) = operands.iter().rposition(is_limit) {
            return Some(operands[1 - limit].formula.clone());
        }
        let (second, uses) = (self.origins(&operands[1..]), &mut self.survey.uses);
        if op.divides_integers() {
            uses.divisors = uses.divisors.union(second);
        } else if matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) {
            uses.shift_counts = uses.shift_counts.union(second.scalars);
        }
        let result = arithmetic::binary(&mut self.survey.atoms, op, &operands[0].formula, &operands[1].formula)?;
        if op.divides_integers() && !second.varies() && self.origins(&operands[..1]).axes != 0 {
            let is_split = |&id: &_| matches!(self.survey.atoms.get(id), Atom::Apply(..));
            let split = result.atoms().find(is_split).filter(|id| !self.survey.splits.contains(id));
            self.survey.splits.extend(split.filter(|_| !second.scalars.is_empty()));
        }
        Some(result)
    }

    fn compare(&mut self, comparison: Comparison, operands: &[Known]) -> Known {
        let origins = self.origins(operands);
        let mut implies = arithmetic::compare(comparison, &operands[0].formula, &operands[1].formula)
            .map(|formulas| formulas.into_iter().filter_map(|formula| self.condition(formula)).collect::<Path>());
        if matches!(comparison, Comparison::Eq | Comparison::Ne) {
            if !origins.varies() {
                self.survey.uses.tested_for_equality = self.survey.uses.tested_for_equality.union(origins.scalars);
            }
            // C keeps truth in integers, and compares them with 0.
            if operands[1].formula.as_constant() == Some(0) {
                for (truth, implied) in operands[0].implies.iter().enumerate() {
                    implies[truth ^ usize::from(comparison == Comparison::Eq)].extend(implied);
                }
            }
        }
        Known { implies, ..self.survey.atoms.unknown(origins).into() }
    }

    /// The number of a condition, unless it can bound nothing.
    fn condition(&mut self, formula: Formula) -> Option<usize> {
        let is_index = |id| self.survey.atoms.origins(id).varies() && *self.survey.atoms.get(id) != Atom::Unknown;
        if !formula.atoms().any(is_index) || formula.is_too_large() {
            return None;
        }
        let conditions = &mut self.survey.conditions;
        Some(*self.condition_ids.entry(formula).or_insert_with_key(|formula| {
            conditions.push(formula.clone());
            conditions.len() - 1
        }))
    }

    fn logic(&mut self, op: &Op, operands: &[Known]) -> Known {
        let both = |truth: usize| operands.iter().flat_map(|it| &it.implies[truth]).copied().take(MAX_PATH).collect();
        let implies = match op {
            Op::Binary(BinaryOp::And) => [Path::new(), both(1)],
            Op::Binary(_) => [both(0), Path::new()],
            _ => [both(1), both(0)],
        };
        let origins = self.origins(operands);
        Known { implies, ..self.survey.atoms.unknown(origins).into() }
    }

    fn query(&mut self, query: WorkItemQuery, axis: usize) -> Option<Formula> {
        use WorkItemQuery::*;
        if !self.survey.asks(query, axis) {
            self.survey.queries.push((query, axis));
        }
        match query {
            GlobalOffset => Some(Formula::default()),
            SubGroupId | SubGroupLocalId => {
                Some(self.survey.atoms.unknown(Origins { local_axes: 1, ..Origins::default() }))
            }
            _ => Some(self.survey.atoms.shared(Atom::Query(query, axis))),
        }
    }
}
