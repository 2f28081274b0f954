//! One pass over a kernel whose calls are inlined. It gives each value a formula, and keeps the *path*: the conditions
//! that hold at the instruction in hand. After a region, the path is what all ways out of it have in common, so
//! `if (i >= n) return;` guards all that follows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::{Atom, Formula, Operator, Origins, Set};
use super::scalars::{self, Place};
use super::{Access, Action, Column, Root, Survey, arithmetic};
use crate::compiler::builtins::{Element, Signature};
use crate::compiler::ir::*;
use crate::compiler::kernel::{Argument, ArgumentKind, Layout};

/// An unrolled kernel repeats itself, so these many tell all that there is to learn.
const MAX_ACCESSES_PER_ROOT: usize = 96;
const MAX_PATH: usize = 24;

/// What each loop adds to its variables in a pass, where that never changes.
pub type Steps = FxHashMap<Value, Formula>;
type Path = Vec<usize>;

#[derive(Clone, Default)]
struct Known {
    /// Present for a pointer, whose formula is its offset.
    root: Option<Root>,
    formula: Formula,
    /// The conditions that follow from its being false, and from its being true.
    implies: [Path; 2],
}

impl From<Formula> for Known {
    fn from(formula: Formula) -> Self {
        Self { formula, ..Self::default() }
    }
}

/// One jump to the end of a region, or to the start of a loop.
struct Way {
    path: Path,
    values: Vec<Known>,
}

struct Walker<'a> {
    module: &'a Module,
    function: &'a Function,
    survey: Survey,
    steps: &'a mut Steps,
    values: Vec<Known>,
    path: Path,
    ways: FxHashMap<Jump, Vec<Way>>,
    condition_ids: FxHashMap<Formula, usize>,
    accesses: FxHashMap<Root, FxHashSet<Access>>,
    loop_depth: usize,
}

/// Of `earlier`, it keeps what does not come from walking. It uses the `steps` that are known, and adds to them.
pub fn walk(module: &Module, earlier: Survey, steps: &mut Steps) -> Survey {
    let Survey { scalars, atoms, parameter_blocks, .. } = earlier;
    let function = module.function(module.kernels[0].function);
    let mut walker = Walker {
        module,
        function,
        survey: Survey { scalars, atoms, parameter_blocks, ..Survey::default() },
        steps,
        values: vec![Known::default(); function.value_count()],
        path: Path::new(),
        ways: FxHashMap::default(),
        condition_ids: FxHashMap::default(),
        accesses: FxHashMap::default(),
        loop_depth: 0,
    };
    walker.bind_parameters();
    walker.block(&function.body);
    walker.survey
}

fn common(mut paths: impl Iterator<Item = Path>) -> Option<Path> {
    let first = paths.next()?;
    Some(paths.fold(first, |kept, path| kept.into_iter().filter(|condition| path.contains(condition)).collect()))
}

impl<'a> Walker<'a> {
    fn arguments(&self) -> &'a [Argument] {
        &self.module.kernels[0].arguments
    }

    fn bind_parameters(&mut self) {
        let mut parameters = self.function.body.parameters.iter();
        for (index, argument) in self.arguments().iter().enumerate() {
            for (lane, parameter) in (0..).zip(parameters.by_ref().take(argument.kind.parameter_count())) {
                self.values[parameter.index()] = match argument.kind {
                    ArgumentKind::Value(Layout { numeric: Some((element, _)), .. }) => {
                        self.scalar(index, Place::Bytes(lane * scalars::bytes_of(element))).unwrap_or_default().into()
                    }
                    _ => Known { root: Some(Root::Argument(index)), ..Known::default() },
                };
            }
        }
    }

    fn scalar(&mut self, argument: usize, place: Place) -> Option<Formula> {
        let index = self.survey.scalars.iter().position(|it| it.argument == argument && it.place == place)?;
        Some(self.survey.atoms.shared(Atom::Scalar(index)))
    }

    fn known(&self, value: Value) -> Known {
        let array = |bytes, is_local| Known { root: Some(Root::Array { bytes, is_local }), ..Known::default() };
        match self.function.definition(value) {
            Definition::Constant(bits) if self.function.ty(value) == Type::Bool => {
                Formula::constant(bits as i64).into()
            }
            Definition::Constant(bits) => Formula::constant(self.function.ty(value).sign_extend(bits)).into(),
            Definition::Variable(id) => array(self.function.variables[id.index()].size, false),
            Definition::Global(id) => {
                array(self.module.global(id).size, self.module.global(id).space == AddressSpace::Local)
            }
            Definition::Computed | Definition::Undefined => self.values[value.index()].clone(),
        }
    }

    fn origins(&self, values: &[Known]) -> Origins {
        values.iter().fold(Origins::default(), |all, value| all.union(self.survey.origins(&value.formula)))
    }

    fn assume(&mut self, conditions: &[usize]) {
        for condition in conditions {
            if !self.path.contains(condition) && self.path.len() < MAX_PATH {
                self.path.push(*condition);
            }
        }
    }

    fn block(&mut self, block: &Block) {
        for instruction in &block.instructions {
            let operands: Vec<Known> = instruction.operands.iter().map(|&value| self.known(value)).collect();
            let results = match instruction.op.label() {
                Some(label) => self.region(instruction, label, &operands),
                None => self.operation(instruction, &operands),
            };
            let (origins, mut results) = (self.origins(&operands), results.into_iter());
            for result in &instruction.results {
                let known = results.next().filter(|known| !known.formula.is_too_large());
                self.values[result.index()] = known.unwrap_or_else(|| self.survey.atoms.unknown(origins).into());
            }
        }
        let values = block.exit.values.iter().map(|&value| self.known(value)).collect();
        self.ways.entry(block.exit.jump).or_default().push(Way { path: self.path.clone(), values });
    }

    fn region(&mut self, instruction: &Instruction, label: Label, operands: &[Known]) -> Vec<Known> {
        let before = self.path.clone();
        if instruction.op.is_loop() {
            self.repeat(&instruction.blocks[0], label, operands);
        } else {
            let origins = self.origins(operands);
            self.survey.uses.branches = self.survey.uses.branches.union(origins);
            if matches!(instruction.op, Op::Switch { .. }) {
                self.survey.uses.tested_for_equality = self.survey.uses.tested_for_equality.union(origins.scalars);
            }
            for (arm, block) in instruction.blocks.iter().enumerate() {
                self.path = before.clone();
                if matches!(instruction.op, Op::If(_)) {
                    self.assume(&operands[0].implies[1 - arm]);
                }
                self.block(block);
            }
        }
        let ways = self.ways.remove(&Jump::Break(label)).unwrap_or_default();
        let after = common(ways.iter().map(|way| way.path.clone())).filter(|_| !instruction.op.is_loop());
        self.path = after.unwrap_or(before);
        (0..instruction.results.len()).map(|index| self.merge(&ways, index)).collect()
    }

    fn repeat(&mut self, body: &Block, label: Label, first_values: &[Known]) {
        let index = self.survey.loops.len();
        self.survey.loops.push(Vec::new());
        let pass = self.survey.atoms.shared(Atom::Pass(index));
        for (parameter, first) in body.parameters.iter().zip(first_values) {
            let formula = match self.steps.get(parameter) {
                Some(step) => first.formula.plus(1, &step.times(&pass)),
                None => {
                    let origins = Origins { is_unknown: true, ..self.survey.origins(&first.formula) };
                    self.survey.atoms.fresh(Atom::Carried(first.formula.as_constant()), origins)
                }
            };
            self.values[parameter.index()] = Known { root: first.root, ..formula.into() };
        }
        self.loop_depth += 1;
        self.block(body);
        self.loop_depth -= 1;

        let ways = self.ways.remove(&Jump::Continue(label)).unwrap_or_default();
        for (position, parameter) in body.parameters.iter().enumerate() {
            let own = &self.values[parameter.index()].formula;
            let steps: Vec<_> = ways.iter().map(|way| way.values[position].formula.plus(-1, own)).collect();
            let is_steady = |step: &&Formula| steps.iter().all(|it| it == *step) && !self.survey.origins(step).varies();
            if let Some(step) = steps.first().filter(is_steady) {
                self.steps.insert(*parameter, step.clone());
            }
        }
        let mut limits = common(ways.into_iter().map(|way| way.path)).unwrap_or_default();
        limits.retain(|&condition| self.survey.origins(&self.survey.conditions[condition]).loops.has(index));
        self.survey.loops[index] = limits;
    }

    /// A result of a region, from what each way out gives it.
    fn merge(&mut self, ways: &[Way], index: usize) -> Known {
        let Some(first) = ways.first() else { return Known::default() };
        let mut merged = first.values[index].clone();
        for value in ways[1..].iter().map(|way| &way.values[index]) {
            if value.formula != merged.formula {
                merged.formula =
                    self.survey.atoms.shared(Atom::Apply(Operator::Either, merged.formula, value.formula.clone()));
            }
            merged.root = merged.root.or(value.root);
        }
        merged.implies = [false, true].map(|truth| {
            let can_be = |way: &&Way| way.values[index].formula.as_constant().is_none_or(|bits| (bits != 0) == truth);
            let implied = |way: &Way| [&way.path[..], &way.values[index].implies[usize::from(truth)]].concat();
            common(ways.iter().filter(can_be).map(implied)).unwrap_or_default()
        });
        merged
    }

    /// The results that have a formula, which are the first.
    fn operation(&mut self, instruction: &Instruction, operands: &[Known]) -> Vec<Known> {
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

    fn size(&mut self, op: &Op, pointer: &Known) -> Option<Formula> {
        let Some(Root::Argument(index)) = pointer.root else { return None };
        let argument = &self.arguments()[index];
        let axis = match (op, argument.kind) {
            (Op::ImageProperty(ImageProperty::Width), _) => 0,
            (Op::ImageProperty(ImageProperty::Height), _) => 1,
            (Op::ImageProperty(ImageProperty::Depth), _) => 2,
            (Op::ImageProperty(ImageProperty::ArraySize), ArgumentKind::Image { kind, .. }) => kind.dimensions().into(),
            (Op::BufferSize, _) => {
                let (offset, _, stride) = scalars::open_array(&argument.data_type)?;
                return Some(Formula::constant(offset.into()).plus(stride.into(), &self.scalar(index, Place::Length)?));
            }
            _ => return None,
        };
        self.scalar(index, Place::ImageSize(axis))
    }

    fn load(&mut self, pointer: &Known, ty: Type, count: usize) -> Vec<Known> {
        self.access(pointer, ty, count, Action::Read);
        let Some(Root::Argument(argument)) = pointer.root.filter(|_| !ty.is_pointer()) else { return Vec::new() };
        let (bytes, parameter) = (ty.bytes(self.module.pointer_bytes), &self.arguments()[argument]);
        let (start, _, stride) = scalars::open_array(&parameter.data_type).unwrap_or((0, &parameter.data_type, bytes));
        let lane = |lane: i64| {
            let offset = pointer.formula.constant_part().wrapping_add(lane * i64::from(bytes));
            let place = pointer.formula.as_constant().and(u32::try_from(offset).ok()).map(Place::Bytes);
            if let Some(scalar) = place.and_then(|place| self.scalar(argument, place)) {
                return scalar.into();
            }
            let mut origins = Origins::default();
            if ty.is_float() || super::is_local(parameter) {
                return self.survey.atoms.unknown(origins).into();
            }
            let offset = offset.wrapping_sub(start.into()).rem_euclid(stride.into()) as u32;
            let is_struct = scalars::open_array(&parameter.data_type).is_some_and(|it| !it.1.fields().is_empty());
            let (column, columns) =
                (Column { argument, offset: if is_struct { offset } else { 0 }, bytes }, &mut self.survey.columns);
            let index = columns.iter().position(|it| (it.argument, it.offset) == (argument, column.offset));
            let index = index.unwrap_or(columns.len());
            columns.extend((index == columns.len()).then_some(column));
            origins.columns = Set::of(index);
            self.survey.atoms.fresh(Atom::Loaded(index), origins).into()
        };
        (0..count as i64).map(lane).collect()
    }

    fn image_access(&mut self, signature: &Signature, operands: &[Known]) -> Option<Known> {
        let Element::Image(..) = signature.parameters.first()?.element else { return None };
        let (texel, action) = match signature.result.element {
            Element::Void => (*signature.parameters.last()?, Action::Write),
            _ => (signature.result, Action::Read),
        };
        let first = 1 + usize::from(signature.parameters.get(1)?.element == Element::Sampler);
        let coordinates = operands.iter().skip(first).take(signature.parameters.get(first)?.lanes.into());
        let offset = coordinates.fold(Formula::default(), |sum, coordinate| sum.plus(1, &coordinate.formula));
        self.record(operands[0].root?, offset, 1, texel.element, action)
    }

    fn access(&mut self, pointer: &Known, ty: Type, count: usize, action: Action) -> Option<Known> {
        let bytes = ty.bytes(self.module.pointer_bytes);
        let element = match ty {
            Type::F16 => Element::Half,
            Type::F32 => Element::Float,
            Type::F64 => Element::Double,
            _ => Element::integer(8 * bytes, false),
        };
        self.record(pointer.root?, pointer.formula.clone(), bytes * count as u32, element, action)
    }

    /// Always `None`, as the result of an access.
    fn record(&mut self, root: Root, offset: Formula, bytes: u32, element: Element, action: Action) -> Option<Known> {
        let is_trivial = matches!(root, Root::Array { .. }) && offset.as_constant().is_some();
        let (conditions, is_in_loop) = (self.path.clone(), self.loop_depth > 0);
        let (access, seen) = (
            Access { root, offset, bytes, element, action, conditions, is_in_loop },
            self.accesses.entry(root).or_default(),
        );
        let room = if action == Action::Read { MAX_ACCESSES_PER_ROOT / 2 } else { MAX_ACCESSES_PER_ROOT };
        if !is_trivial && seen.len() < room && seen.insert(access.clone()) {
            self.survey.accesses.push(access);
        }
        None
    }
}
