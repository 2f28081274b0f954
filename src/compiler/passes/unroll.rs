//! Fully unrolls loops whose trip count follows from constants.
//!
//! A trial run interprets the loop, knowing only the values that are constant. That gives the trip count, and the size
//! that the copies will have once `simplify` has folded them. If that size is within a threshold, the loop becomes one
//! copy of its body for each iteration.

use super::copy::Copier;
use crate::ir::*;
use crate::source::Span;

/// Copies of a loop's body beyond this many instructions are not made, whatever a pragma says.
const MAX_UNROLLED_SIZE: usize = 40_000;
/// Unrolling stops once it has added this many instructions to a kernel and its callees.
pub(super) const MAX_GROWTH: usize = 200_000;
const MAX_TRIPS: usize = 1024;

/// The largest that a loop may be once unrolled and folded, in instructions. `#pragma unroll` overrides them.
#[derive(Clone, Copy, Debug)]
pub struct Unrolling {
    pub threshold: usize,
    /// For a loop that indexes a private array, which unrolling may turn into registers.
    pub private_array_threshold: usize,
    /// For a loop that indexes a `local` array.
    pub local_array_threshold: usize,
    /// A threshold for one loop, from a look at its body, as a vendor's compiler might raise it. The higher threshold
    /// applies.
    pub earned_threshold: fn(&Function, &Block) -> usize,
    /// How many instructions an operation counts as.
    pub size_of: fn(&Function, &Instruction) -> usize,
}

/// Unrolls inner loops first. `room` counts down the instructions that may be added. Returns whether any loop was unrolled.
pub fn unroll(function: &mut Function, limits: Unrolling, room: &mut usize) -> bool {
    let mut body = std::mem::take(&mut function.body);
    let mut unroller = Unroller { known: vec![Known::Unknown; function.value_count()], function, limits, room };
    let changed = unroller.block(&mut body);
    function.body = body;
    changed
}

/// What a trial run knows of a value.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Unknown,
    Bits(u64),
    /// An address within a variable or a global.
    Within(AddressSpace),
}

struct Unroller<'a> {
    function: &'a mut Function,
    limits: Unrolling,
    room: &'a mut usize,
    /// By value.
    known: Vec<Known>,
}

/// What a trial run has found so far.
#[derive(Default)]
struct Trial {
    /// The instructions that will not be folded away.
    size: usize,
    /// Whether this iteration had a branch on a constant. If it had none, the loop does not end by counting.
    decided_a_branch: bool,
    indexes_private: bool,
    indexes_local: bool,
    /// For each jump that has been reached, the values that it carries. A value is unknown if two such jumps disagree.
    jumps: Vec<(Jump, Vec<Known>)>,
}

impl Trial {
    fn take(&mut self, jump: Jump) -> Option<Vec<Known>> {
        let position = self.jumps.iter().position(|reached| reached.0 == jump)?;
        Some(self.jumps.swap_remove(position).1)
    }
}

impl Unroller<'_> {
    fn block(&mut self, block: &mut Block) -> bool {
        let mut changed = false;
        for instruction in &mut block.instructions {
            // If an inner loop was just unrolled, the outer one waits for the next round, when its true size shows.
            let inner_changed = instruction.blocks.iter_mut().fold(false, |changed, inner| self.block(inner) | changed);
            changed |= inner_changed;
            if let Op::Loop { label, unroll } = instruction.op
                && !inner_changed
                && let Some(copies) = self.copies_needed(label, unroll, instruction)
            {
                self.expand(label, instruction, copies);
                changed = true;
            }
        }
        changed
    }

    /// How many times the body starts, which includes the last test of the condition. `None` if the loop should stay.
    fn copies_needed(&mut self, label: Label, hint: UnrollHint, region: &Instruction) -> Option<usize> {
        let body = &region.blocks[0];
        let mut values: Vec<Known> = region.operands.iter().map(|&first| self.lookup(first)).collect();
        let mut trial = Trial::default();
        let (body_size, earned) = (body.size(), (self.limits.earned_threshold)(self.function, body));
        for copies in 1..=MAX_TRIPS + 1 {
            self.assign(&body.parameters, &values);
            trial.decided_a_branch = false;
            self.run(body, &mut trial);
            let next = trial.take(Jump::Continue(label));
            trial.jumps.clear();
            let threshold = match hint {
                UnrollHint::By(1) => return None,
                UnrollHint::By(count) if copies <= count as usize + 1 => MAX_UNROLLED_SIZE,
                UnrollHint::Full => MAX_UNROLLED_SIZE,
                _ if trial.indexes_private => self.limits.private_array_threshold,
                _ if trial.indexes_local => self.limits.local_array_threshold,
                _ => self.limits.threshold,
            };
            if !trial.decided_a_branch || trial.size > threshold.max(earned) || copies * body_size > *self.room {
                return None;
            }
            match next {
                Some(next) => values = next,
                None => return Some(copies),
            }
        }
        None
    }

    fn lookup(&self, value: Value) -> Known {
        match (self.function.definition(value), self.function.ty(value)) {
            (Definition::Constant(bits), _) => Known::Bits(bits),
            (Definition::Variable(_) | Definition::Global(_), Type::Pointer(space)) => Known::Within(space),
            _ => self.known.get(value.index()).copied().unwrap_or(Known::Unknown),
        }
    }

    /// If `known` is shorter than `values`, the remaining values become unknown.
    fn assign(&mut self, values: &[Value], known: &[Known]) {
        for (position, value) in values.iter().enumerate() {
            self.known[value.index()] = known.get(position).copied().unwrap_or(Known::Unknown);
        }
    }

    fn run(&mut self, block: &Block, trial: &mut Trial) {
        for instruction in &block.instructions {
            match instruction.op.label() {
                Some(label) => match self.run_region(label, instruction, trial) {
                    Some(results) => self.assign(&instruction.results, &results),
                    None => return,
                },
                None => {
                    let known = self.evaluate(instruction, trial);
                    trial.size += if known.is_some() { 0 } else { (self.limits.size_of)(self.function, instruction) };
                    self.assign(&instruction.results, known.as_slice());
                }
            }
        }
        let mut values: Vec<Known> = block.exit.values.iter().map(|&value| self.lookup(value)).collect();
        for (value, other) in values.iter_mut().zip(trial.take(block.exit.jump).unwrap_or_default()) {
            *value = if *value == other { other } else { Known::Unknown };
        }
        trial.jumps.push((block.exit.jump, values));
    }

    /// Runs the arm that a constant chooses, or else every block. Returns the region's results, or `None` if nothing
    /// breaks from it.
    fn run_region(&mut self, label: Label, region: &Instruction, trial: &mut Trial) -> Option<Vec<Known>> {
        match region.operands.first().map(|&operand| self.lookup(operand)) {
            Some(Known::Bits(bits)) if let Some(arm) = region.op.arm_for(bits) => {
                trial.decided_a_branch = true;
                self.run(&region.blocks[arm], trial);
            }
            _ => {
                trial.size += 1;
                for block in &region.blocks {
                    self.assign(&block.parameters, &[]);
                    self.run(block, trial);
                }
            }
        }
        trial.take(Jump::Continue(label));
        trial.take(Jump::Break(label))
    }

    /// The result, if the instruction will cost nothing in the unrolled loop.
    fn evaluate(&self, instruction: &Instruction, trial: &mut Trial) -> Option<Known> {
        let Instruction { op, operands, results, .. } = instruction;
        if let Op::Offset { .. } = op
            && let Known::Within(space) = self.lookup(operands[0])
        {
            let by_constant = matches!(self.lookup(operands[1]), Known::Bits(_));
            let by_counter = by_constant && self.function.as_constant(operands[1]).is_none();
            trial.indexes_private |= by_counter && space == AddressSpace::Private;
            trial.indexes_local |= by_counter && space == AddressSpace::Local;
            return Some(Known::Within(space));
        }
        let mut bits = [0; 3];
        for (position, &operand) in operands.iter().enumerate() {
            let Known::Bits(known) = self.lookup(operand) else { return None };
            *bits.get_mut(position)? = known;
        }
        let (operand_type, result_type) = (self.function.ty(*operands.last()?), self.function.ty(*results.first()?));
        eval::operation(op, operand_type, &bits[..operands.len()], result_type).map(Known::Bits)
    }

    /// Replaces the loop by a scope that holds its iterations.
    fn expand(&mut self, label: Label, region: &mut Instruction, copies: usize) {
        let body = std::mem::take(&mut region.blocks[0]);
        *self.room -= copies * body.size();
        let first = std::mem::take(&mut region.operands);
        let laid_out = iterations(self.function, label, &vec![&body; copies], first, region.span);
        region.op = Op::Scope(label);
        region.blocks[0].instructions = laid_out.instructions;
    }
}

/// A block that runs a copy of each of `bodies` in turn, as iterations of the loop `label`, and then continues that loop.
/// Each copy is in a scope. Its `continue` becomes a break from that scope, whose results the next copy starts with.
pub fn iterations(function: &mut Function, label: Label, bodies: &[&Block], mut values: Values, span: Span) -> Block {
    let mut scopes = Vec::with_capacity(bodies.len());
    for body in bodies {
        let mut copy = Copier::within(function).apply(body, &values);
        let iteration = function.new_label();
        copy.redirect(Jump::Continue(label), Jump::Break(iteration));
        values = body.parameters.iter().map(|&it| function.new_value(function.ty(it))).collect();
        scopes.push(Instruction::region(Op::Scope(iteration), &[], &values, vec![copy], span));
    }
    Block::new(scopes, Exit { jump: Jump::Continue(label), values })
}
