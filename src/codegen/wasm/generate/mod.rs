//! Writes a WebAssembly function for each run of a kernel's nodes.
//!
//! | Module | Writes |
//! |---|---|
//! | this one | The loop over quads, and control flow, which works on masks of lanes |
//! | `values` | Values as scalars and vectors, in locals and in frames |
//! | `arithmetic`, `integers`, `convert`, `elementary`, `compute` | Operations |
//! | `address`, `access` | The test that an access is in bounds, and the access |
//! | `stretch` | In place of runs, the stretches of a kernel that stays in the interpreter |

mod access;
mod address;
mod arithmetic;
mod assembler;
mod compute;
mod convert;
mod elementary;
mod integers;
mod opcodes;
mod stretch;
mod values;

use std::ops::Range;

use self::assembler::{Code, Functions, Kind, Operand, Operand::*, PARAMETER_COUNT};
use self::opcodes::*;
pub use self::stretch::generate_stretches;
use self::values::{Form, INT, Parts};
use super::graph::{Action, Graph, JoinId, Node, NodeIndex, ValueId};
use super::layout::{ACTIVE, Layout, Slot};
use super::stages::Run;
use clscope_compiler::ir::{Comparison, Op};

/// The locals that every run has. The first five are its parameters.
const CONTEXT: u32 = 0;
const FRAME: u32 = 1;
const FRAMES_END: Operand = Local(2);
const FRAME_BYTES: Operand = Local(3);
const MAX_ITERATIONS: Operand = Local(4);
const MASK: Operand = Local(PARAMETER_COUNT);
const STEPS: Operand = Local(PARAMETER_COUNT + 1);
const ITERATION: Operand = Local(PARAMETER_COUNT + 2);

const ALL_LANES: Operand = Int(15);
/// A block of this many plain operations is quicker to run for no lane than to skip by a branch that is hard to predict.
const MAX_UNSKIPPED_NODES: usize = 8;
/// Fewer steps than this are counted with those that follow them.
const MIN_COUNTED_STEPS: i32 = 16;

/// What the generator needs to know of the kernel's memory.
#[derive(Clone, Copy)]
pub struct Target {
    /// How far apart two lanes' private variables lie.
    pub private_stride: i64,
    pub address_mask: u64,
}

struct Generator<'a> {
    graph: &'a Graph,
    target: Target,
    layout: Layout,
    code: Code,
    /// These two are the run's.
    nodes: Range<NodeIndex>,
    is_loop: bool,
    /// The values that the code has at hand: at twice a value's number its own form, and next to that its vector.
    known: Vec<Option<Parts>>,
    /// The entries of `known` that are set, oldest first.
    trail: Vec<usize>,
    /// By join, the mask of the lanes that wait there, if the join opens and resumes within the run.
    waiting: Vec<Operand>,
    uncounted_steps: i32,
}

/// What the generator knew when a block of code began.
struct Scope {
    trail: usize,
    pinned: usize,
}

pub fn generate(graph: &Graph, runs: &[Run], target: Target) -> (Vec<u8>, Layout) {
    let (mut generator, mut functions) = (Generator::new(graph, target), Functions::default());
    for run in runs {
        generator.run(run);
        functions.add(std::mem::take(&mut generator.code));
    }
    (assembler::module(functions), generator.layout)
}

impl<'a> Generator<'a> {
    fn new(graph: &'a Graph, target: Target) -> Self {
        Self {
            graph,
            target,
            layout: Layout::new(graph),
            code: Code::default(),
            nodes: 0..0,
            is_loop: false,
            known: vec![None; 2 * graph.values.len()],
            trail: Vec::new(),
            waiting: vec![MASK; graph.joins.len()],
            uncounted_steps: 0,
        }
    }

    fn run(&mut self, run: &Run) {
        (self.nodes, self.is_loop) = (run.nodes.clone(), run.is_loop);
        for local in [MASK, STEPS, ITERATION] {
            self.code.local(Kind::I32);
            self.code.pin(local);
        }
        let (scope, active) = (self.begin(LOOP), Memory { load: I32_LOAD, base: FRAME, offset: ACTIVE });
        self.code.set(MASK, Kind::I32, active);
        if run.is_loop {
            self.iterations()
        } else {
            self.body()
        }
        self.code.set(active, Kind::I32, MASK);
        self.update(Local(FRAME), ADD, FRAME_BYTES);
        self.code.apply(LT_U[0], &[Local(FRAME), FRAMES_END]);
        self.code.op_with(BR_IF, 0);
        self.end(scope);
        self.code.push(STEPS);
    }

    /// Goes round a loop until its lanes have left, or for `MAX_ITERATIONS`, with its parameters in locals.
    fn iterations(&mut self) {
        let graph = self.graph;
        let parameters = &graph.nodes[self.nodes.end - 1].results;
        self.code.push(MASK);
        let scope = self.begin(IF);
        for &parameter in parameters {
            let (place, locals) = (self.slot(parameter), self.new_locals(parameter));
            self.assign(locals, parameter, place);
            self.remember(parameter, false, locals);
        }
        self.code.set(ITERATION, Kind::I32, Int(0));
        let (exit, body) = (self.begin(BLOCK), self.begin(LOOP));
        self.body();
        self.skip_if_idle(1);
        self.update(ITERATION, ADD, Int(1));
        self.code.apply(LT_U[0], &[ITERATION, MAX_ITERATIONS]);
        self.code.op_with(BR_IF, 0);
        self.end(body);
        self.end(exit);
        parameters.iter().for_each(|&parameter| self.save(parameter));
        self.end(scope);
    }

    fn body(&mut self) {
        let (graph, mut may_be_idle) = (self.graph, true);
        let mut skips: Vec<(NodeIndex, Scope)> = Vec::new();
        for index in self.nodes.clone() {
            while let Some((_, scope)) = skips.pop_if(|(end, _)| *end == index) {
                self.count_steps(MIN_COUNTED_STEPS);
                self.end(scope);
            }
            let node = &graph.nodes[index];
            let end = node.block_end.min(self.nodes.end);
            if may_be_idle && !matches!(node.action, Action::Resume(_) | Action::Head(_) | Action::Repeat(_)) {
                may_be_idle = false;
                if !self.can_run_idle(index..end) {
                    self.count_steps(MIN_COUNTED_STEPS);
                    if skips.last().is_none_or(|(last, _)| *last != end) {
                        skips.push((end, self.begin(BLOCK)));
                    }
                    self.skip_if_idle(0);
                }
            }
            self.node(index, node);
            self.code.free_temporaries();
            may_be_idle = match node.action {
                Action::Branch(..) => true,
                Action::Resume(id) => {
                    let join = &graph.joins[id];
                    join.is_bypassed || join.opened < self.nodes.start || graph.regions[join.region].exit != id
                }
                _ => may_be_idle,
            };
        }
        while let Some((_, scope)) = skips.pop() {
            self.count_steps(MIN_COUNTED_STEPS);
            self.end(scope);
        }
        self.count_steps(1);
    }

    fn can_run_idle(&self, nodes: Range<NodeIndex>) -> bool {
        let is_harmless = |node: &Node| match &node.action {
            Action::Compute(op) => compute::is_cheap(op, self.graph.types(node)),
            &Action::Leave(join) => {
                self.is_local(join) && (self.graph.joins[join].blends() || node.operands.is_empty())
            }
            _ => false,
        };
        nodes.len() <= MAX_UNSKIPPED_NODES && self.graph.nodes[nodes].iter().all(is_harmless)
    }

    fn skip_if_idle(&mut self, depth: i64) {
        self.code.apply(I32_EQZ, &[MASK]);
        self.code.op_with(BR_IF, depth);
    }

    fn count_steps(&mut self, least: i32) {
        if self.uncounted_steps >= least {
            let steps = std::mem::take(&mut self.uncounted_steps);
            self.update(STEPS, ADD, Int(steps));
        }
    }

    /// Opens a block of code. What is computed within it is forgotten at its [`Self::end`].
    fn begin(&mut self, opcode: Opcode) -> Scope {
        self.code.op(opcode);
        Scope { trail: self.trail.len(), pinned: self.code.pinned_count() }
    }

    fn end(&mut self, scope: Scope) {
        self.code.op(END);
        self.trail.drain(scope.trail..).for_each(|entry| self.known[entry] = None);
        self.code.unpin(scope.pinned);
    }

    /// Combines an `i32` in a local or in memory with an operand.
    fn update(&mut self, place: Operand, row: Row, operand: Operand) {
        let result = self.emit(row, INT, &[place, operand]);
        self.code.set(place, Kind::I32, result);
    }

    fn node(&mut self, index: NodeIndex, node: &Node) {
        let graph = self.graph;
        self.uncounted_steps += i32::from(!matches!(node.action, Action::Open(_) | Action::Head(_)));
        match node.action {
            Action::Compute(_) if graph.values[node.results[0]].is_deferred => {}
            Action::Compute(_) => {
                let parts = self.compute(index);
                self.define(node.results[0], parts);
            }
            Action::Copy => {
                let is_vector = self.form(node.results[0]).is_vector;
                let parts = if is_vector { self.vector(node.operands[0]) } else { self.parts(node.operands[0]) };
                self.define(node.results[0], parts);
            }
            Action::Access(ref op) => self.access(index, op),
            Action::Open(ref joins) => joins.clone().for_each(|join| self.open(join)),
            Action::Head(join) => self.open(join),
            Action::Branch(ref op, first_arm) => self.branch(op, node.operands[0], first_arm),
            Action::Leave(join) => {
                self.transfer(&node.operands, &graph.joins[join].values, graph.joins[join].blends());
                let waiting = self.waiting(join);
                self.update(waiting, OR, MASK);
                self.code.set(MASK, Kind::I32, Int(0));
            }
            Action::Resume(join) => self.resume(join),
            Action::Enter => self.transfer(&node.operands, &node.results, false),
            Action::Repeat(join) => {
                self.resume(join);
                self.transfer(&node.operands, &node.results, false);
            }
            Action::Interpret | Action::Poll => unreachable!("it is a stage of its own"),
        }
    }

    fn is_local(&self, join: JoinId) -> bool {
        let join = &self.graph.joins[join];
        self.nodes.contains(&join.opened) && self.nodes.contains(&join.resumed)
    }

    fn waiting(&mut self, join: JoinId) -> Operand {
        if self.is_local(join) {
            return self.waiting[join];
        }
        Memory { load: I32_LOAD, base: FRAME, offset: self.layout.slot(Slot::Waiting(join), self.graph) }
    }

    /// The locals start as zeros, or else the engine would carry their last values round the loop over quads.
    fn open(&mut self, join: JoinId) {
        if !self.is_local(join) {
            return;
        }
        self.waiting[join] = self.code.copy(Kind::I32, Int(0));
        self.code.pin(self.waiting[join]);
        for &value in &self.graph.joins[join].values {
            let (locals, zero) = (self.new_locals(value), self.constant(self.form(value), 0));
            self.assign(locals, value, [zero; 2]);
            self.remember(value, false, locals);
        }
    }

    fn resume(&mut self, join: JoinId) {
        let waiting = self.waiting(join);
        self.code.set(MASK, Kind::I32, waiting);
        if self.is_local(join) {
            self.graph.joins[join].values.iter().for_each(|&value| self.save_if_needed_later(value));
        } else {
            self.code.set(waiting, Kind::I32, Int(0));
        }
    }

    /// Sets values of a join or of a loop: in the active lanes alone, if it `blends`.
    fn transfer(&mut self, sources: &[ValueId], targets: &[ValueId], blends: bool) {
        for (&source, &target) in sources.iter().zip(targets) {
            let form = self.form(target);
            let place = if self.is_variable(target) { self.parts(target) } else { self.slot(target) };
            let mut parts = if form.is_vector { self.vector(source) } else { self.parts(source) };
            if blends {
                let mask = self.mask_vector();
                let masks = self.widen_mask(mask, form);
                parts = self.each(form, &mut |this, at| this.emit(SELECT, form, &[parts[at], place[at], masks[at]]));
            }
            self.assign(place, target, parts);
        }
    }

    /// Whether a value of a join or of a loop is kept in locals throughout the run.
    fn is_variable(&self, value: ValueId) -> bool {
        let defined = self.graph.values[value].defined;
        match &self.graph.nodes[defined].action {
            Action::Open(joins) => self.is_local(joins.start),
            &Action::Head(join) => self.is_local(join),
            _ => self.is_loop && self.nodes.start == defined + 1,
        }
    }

    fn branch(&mut self, op: &Op, selector: ValueId, first_arm: JoinId) {
        let form = Form { is_vector: !self.graph.values[selector].is_uniform(), ..self.form(selector) };
        let parts = if form.is_vector { self.vector(selector) } else { self.parts(selector) };
        let Op::Switch { cases, .. } = op else {
            let (taken, waiting) = (self.lanes_where(parts[0], form), self.waiting(first_arm));
            let others = self.emit(XOR, INT, &[taken, MASK]);
            self.code.set(waiting, Kind::I32, others);
            return self.code.set(MASK, Kind::I32, taken);
        };
        let first = self.code.local(Kind::I32);
        for (arm, values) in cases.iter().enumerate() {
            let place = if arm == 0 { first } else { self.waiting(first_arm + arm - 1) };
            self.code.set(place, Kind::I32, Int(0));
            for &bits in values {
                let case = self.constant(form, bits);
                let equal = self.each(form, &mut |this, at| this.compare(Comparison::Eq, form, parts[at], case));
                let equal = self.narrow(equal, form);
                let lanes = self.lanes_where(equal, form);
                self.update(place, OR, lanes);
                self.update(MASK, XOR, lanes);
            }
        }
        if !cases.is_empty() {
            let rest = self.waiting(first_arm + cases.len() - 1);
            self.code.set(rest, Kind::I32, MASK);
            self.code.set(MASK, Kind::I32, first);
        }
    }

    /// The mask of the active lanes in which a `bool` is true.
    fn lanes_where(&mut self, condition: Operand, form: Form) -> Operand {
        if !form.is_vector {
            return self.emit(SELECT, INT, &[MASK, Int(0), condition]);
        }
        let lanes = self.code.make(Kind::I32, BITMASK, &[condition]);
        self.emit(AND, INT, &[lanes, MASK])
    }
}
