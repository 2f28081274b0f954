//! How a loop's values change from one iteration to the next, and what ends it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pointers::{Pointers, accessed};
use super::{Code, Loop, Probe};
use crate::counts::LINE_BYTES;
use clscope_compiler::ir::*;

/// The longest [`Loop::period`] that is followed.
const MAX_PERIOD: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// By this constant, which is 0 for an invariant.
    By(i64),
    /// By the same amount each time.
    Steadily,
    Otherwise,
}

const FIXED: Change = Change::By(0);

impl Change {
    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::By(a), Self::By(b)) => Self::By(a.wrapping_add(b)),
            (Self::Otherwise, _) | (_, Self::Otherwise) => Self::Otherwise,
            _ => Self::Steadily,
        }
    }

    /// Times an invariant, which may be a known constant.
    fn times(self, factor: Option<i64>) -> Self {
        match (self, factor) {
            (Self::By(step), Some(factor)) => Self::By(step.wrapping_mul(factor)),
            (FIXED | Self::Otherwise, _) => self,
            _ => Self::Steadily,
        }
    }
}

pub struct Induction {
    /// Of the values that the loop defines.
    changes: FxHashMap<Value, Change>,
    parameters: Values,
    /// The comparisons of counters that can end the loop, by their results.
    pub tests: Vec<Value>,
    pub depends_on_data: bool,
}

impl Induction {
    pub fn of(function: &Function, pointers: &Pointers, region: &Instruction) -> Self {
        let (body, label) = (&region.blocks[0], region.op.label().expect("a loop has a label"));
        let (mut producers, mut inner_labels) = (FxHashMap::default(), FxHashSet::default());
        body.visit(&mut |instruction| {
            producers.extend(instruction.results.iter().map(|&result| (result, instruction)));
            inner_labels.extend(instruction.op.label());
        });
        let written = pointers.written_in(function, body);
        let is_written = |pointer| written.iter().any(|it| it.may_overlap(pointers.place(function, pointer)));
        let mut this = Self {
            changes: FxHashMap::default(),
            parameters: body.parameters.clone(),
            tests: Vec::new(),
            depends_on_data: false,
        };

        // The first pass finds the invariants, and those tell which parameters are counters.
        this.changes.extend(body.parameters.iter().map(|&parameter| (parameter, Change::Otherwise)));
        this.follow(function, body, &is_written);
        let mut repeats = Vec::new();
        body.visit_blocks(&mut |block| {
            repeats.extend((block.exit.jump == Jump::Continue(label)).then_some(&block.exit.values))
        });
        let steps = body.parameters.iter().enumerate().map(|(index, &parameter)| match &repeats[..] {
            [first, rest @ ..] if rest.iter().all(|other| other[index] == first[index]) => {
                (parameter, this.step(function, &producers, parameter, first[index]))
            }
            _ => (parameter, Change::Otherwise),
        });
        let steps: Vec<_> = steps.collect();
        this.changes.extend(steps);
        this.follow(function, body, &is_written);

        let leaves = |jump: Jump| {
            jump != Jump::Continue(label)
                && jump != Jump::Unreachable
                && jump.region().is_none_or(|it| !inner_labels.contains(&it))
        };
        let mut conditions = Vec::new();
        body.visit(&mut |instruction| match instruction.op {
            _ if !instruction.any_jump(&leaves) => {}
            Op::If(_) => conditions.push(instruction.operands[0]),
            Op::Scope(_) => {}
            _ => this.depends_on_data = true,
        });
        this.find_tests(function, &producers, conditions);
        this
    }

    pub fn change(&self, value: Value) -> Change {
        self.changes.get(&value).copied().unwrap_or(FIXED)
    }

    pub fn is_counter(&self, value: Value) -> bool {
        self.parameters.contains(&value) && self.change(value) != Change::Otherwise
    }

    pub fn is_fixed(&self, value: Value) -> bool {
        self.change(value) == FIXED
    }

    /// What an iteration adds to `parameter` to make `next`.
    fn step(
        &self,
        function: &Function,
        producers: &FxHashMap<Value, &Instruction>,
        parameter: Value,
        mut next: Value,
    ) -> Change {
        let mut sum = FIXED;
        while next != parameter {
            let Some(Instruction { op, operands, .. }) = producers.get(&next) else { return Change::Otherwise };
            let (from, by, factor) = match (op, &operands[..]) {
                (Op::Convert(Conversion::Truncate | Conversion::SignExtend | Conversion::ZeroExtend), &[from]) => {
                    next = from;
                    continue;
                }
                (Op::Binary(BinaryOp::Add), &[by, from]) if self.is_fixed(by) => (from, by, 1),
                (Op::Binary(BinaryOp::Add), &[from, by]) => (from, by, 1),
                (Op::Binary(BinaryOp::Sub), &[from, by]) => (from, by, -1),
                (&Op::Offset { stride }, &[from, by]) => (from, by, stride.into()),
                _ => return Change::Otherwise,
            };
            if !self.is_fixed(by) {
                return Change::Otherwise;
            }
            (next, sum) = (from, sum.plus(Change::By(factor).times(signed_constant(function, by))));
        }
        sum
    }

    fn follow(&mut self, function: &Function, block: &Block, is_written: &dyn Fn(Value) -> bool) {
        for instruction @ Instruction { op, operands, results, blocks, .. } in &block.instructions {
            let (of, constant) =
                (|at: usize| self.change(operands[at]), |at: usize| signed_constant(function, operands[at]));
            let are_fixed = operands.iter().all(|&operand| self.is_fixed(operand));
            let change = match *op {
                _ if are_fixed && op.is_pure() => FIXED,
                Op::Load(access) if are_fixed && !access.volatile && !is_written(operands[0]) => FIXED,
                Op::Convert(
                    Conversion::Truncate | Conversion::SignExtend | Conversion::ZeroExtend | Conversion::AddressSpace,
                ) => of(0),
                Op::Binary(BinaryOp::Add) => of(0).plus(of(1)),
                Op::Binary(BinaryOp::Sub) | Op::PointerDifference => of(0).plus(of(1).times(Some(-1))),
                Op::Binary(BinaryOp::Mul) if of(1) == FIXED => of(0).times(constant(1)),
                Op::Binary(BinaryOp::Mul) if of(0) == FIXED => of(1).times(constant(0)),
                Op::Binary(BinaryOp::Shl) if of(1) == FIXED => {
                    of(0).times(constant(1).map(|by| 1_i64.wrapping_shl(by as u32)))
                }
                Op::Offset { stride } => of(0).plus(of(1).times(Some(stride.into()))),
                _ => Change::Otherwise,
            };
            if instruction.op.is_loop() {
                let starts: Vec<_> = operands.iter().map(|&first| self.change(first)).collect();
                self.changes.extend(blocks[0].parameters.iter().copied().zip(starts));
            }
            blocks.iter().for_each(|inner| self.follow(function, inner, is_written));
            self.changes.extend(results.iter().map(|&result| (result, change)));
        }
    }

    fn find_tests(
        &mut self,
        function: &Function,
        producers: &FxHashMap<Value, &Instruction>,
        mut conditions: Vec<Value>,
    ) {
        let mut seen = FxHashSet::default();
        while let Some(condition) = conditions.pop() {
            if self.is_fixed(condition) || !seen.insert(condition) {
                continue;
            }
            let Some(Instruction { op, operands, results, blocks, .. }) = producers.get(&condition) else {
                self.depends_on_data = true;
                continue;
            };
            match op {
                Op::Compare(comparison)
                    if !comparison.is_float() && operands.iter().all(|&it| self.change(it) != Change::Otherwise) =>
                {
                    self.tests.push(condition);
                }
                Op::Unary(_) | Op::Binary(_) | Op::Select if function.ty(condition) == Type::Bool => {
                    conditions.extend(operands)
                }
                // `a && b`
                &Op::If(label) if blocks.iter().all(|arm| arm.exit.jump == Jump::Break(label)) => {
                    let index = results.iter().position(|&result| result == condition).unwrap_or(0);
                    conditions.extend(blocks.iter().map(|arm| arm.exit.values[index]).chain([operands[0]]));
                }
                _ => self.depends_on_data = true,
            }
        }
    }
}

pub fn signed_constant(function: &Function, value: Value) -> Option<i64> {
    function.as_constant(value).map(|bits| function.ty(value).sign_extend(bits))
}

/// Adds the probes of every loop of a sliced function.
pub fn add_probes(function: &mut Function, pointers: &Pointers, code: &mut Code) {
    let mut body = std::mem::take(&mut function.body);
    probe_loops(function, pointers, code, &mut body, 0);
    function.body = body;
}

fn probe_loops(function: &Function, pointers: &Pointers, code: &mut Code, block: &mut Block, depth: usize) {
    for mut instruction in std::mem::take(&mut block.instructions) {
        let is_loop = instruction.op.is_loop();
        if is_loop {
            block.instructions.push(probe_loop(function, pointers, code, &mut instruction, depth));
        }
        instruction
            .blocks
            .iter_mut()
            .for_each(|inner| probe_loops(function, pointers, code, inner, depth + usize::from(is_loop)));
        block.instructions.push(instruction);
    }
}

/// Gives the probe that goes before the loop.
fn probe_loop(
    function: &Function,
    pointers: &Pointers,
    code: &mut Code,
    region: &mut Instruction,
    depth: usize,
) -> Instruction {
    let (induction, index, span) = (Induction::of(function, pointers, region), code.loops.len(), region.span);
    let has_results = !region.results.is_empty();
    let body = &mut region.blocks[0];
    let counters: Vec<Value> = body.parameters.iter().copied().filter(|&it| induction.is_counter(it)).collect();
    let mut period = 1;
    body.visit(&mut |instruction| {
        if let Op::Remark { remark: Remark::Probe(probe), .. } = instruction.op
            && let (Probe::Access { site, .. }, _) = code.probes[probe as usize]
            && code.sites[site].walks_through_lines()
            && let Change::By(step) = induction.change(instruction.operands[0])
        {
            period = (LINE_BYTES as u64).checked_div(step.unsigned_abs()).unwrap_or(1).clamp(period, MAX_PERIOD);
        }
    });
    let mut tests = Vec::new();
    body.visit_blocks_mut(&mut |block| {
        for at in (0..block.instructions.len()).rev() {
            let Instruction { op: Op::Compare(comparison), operands, results, .. } = &block.instructions[at] else {
                continue;
            };
            if induction.tests.contains(&results[0]) {
                let probe = code.probe(Probe::Test { of_loop: index, index: tests.len() }, depth + 1, operands, span);
                tests.push((*comparison, function.ty(operands[0])));
                block.instructions.insert(at, probe);
            }
        }
    });
    let leaves_state =
        has_results && counters.len() < body.parameters.len() || body.any(&|it| accessed(it)[1].is_some());
    body.instructions.insert(0, code.probe(Probe::Iterate(index), depth + 1, &counters, span));
    let counters = counters.iter().map(|&counter| function.ty(counter)).collect();
    code.loops.push(Loop {
        span,
        depth,
        counters,
        tests,
        depends_on_data: induction.depends_on_data,
        leaves_state,
        period,
    });
    code.probe(Probe::Enter(index), depth, &[], span)
}
