//! One pass over a kernel whose calls are inlined. It gives each value a formula, and keeps the *path*: the conditions
//! that hold at the instruction in hand. After a region, the path is what all ways out of it have in common, so
//! `if (i >= n) return;` guards all that follows.

mod accesses;
mod operations;

use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::{Atom, Formula, Operator, Origins};
use super::scalars::{self, Place};
use super::{Access, Root, Survey};
use crate::compiler::ir::*;
use crate::compiler::kernel::{Argument, ArgumentKind, Layout};

/// The outermost conditions are the ones that bound ids.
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
    /// By column and offset, so that reading one place twice gives one atom.
    loaded: FxHashMap<(usize, Formula), Formula>,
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
        loaded: FxHashMap::default(),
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
        let index = self.survey.scalar_at(argument, place)?;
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
}
