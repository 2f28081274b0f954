//! Divides a function into segments, gives each its costs and its sites, and adds their probes.
//!
//! A short branch is *flattened*: its arms run for all work-items, and count only for those that take them. So an
//! unrolled loop with a bounds test in each copy has two segments, and not two for each copy.

use rustc_hash::FxHashMap;

use super::chain::Schedule;
use super::costs::{Cost, Costs};
use super::loops::{Change, Induction};
use super::motion::{is_cheap, is_plain_branch, selections, size_of_arms};
use super::pointers::{Place, Pointers, accessed};
use super::sites::{self, Element, OpenSites, Site};
use super::{Code, Probe};
use crate::architecture::Architecture;
use crate::counts::{Access, Chain, Class, Kind, Route, RowWork, Segment};
use clscope_backend::Dispatch;
use clscope_compiler::ir::*;
use clscope_compiler::source::Span;

const MAX_FLATTENED: usize = 24;
const FEW_COPIES: usize = 4;
const MAX_COPIES: usize = 16;
/// The instructions that load a kernel's arguments and end it.
const PROLOGUE: f64 = 5.0;
/// A branch keeps a wave waiting for as long as this many plain instructions.
const BRANCH_DEPTH: f64 = 3.0;

pub fn walk(function: &mut Function, pointers: &Pointers, dispatch: &Dispatch, architecture: &Architecture) -> Code {
    let (costs, span) = (Costs::new(function, dispatch.module()), dispatch.declaration().span);
    let mut body = std::mem::take(&mut function.body);
    let (code, rows, loops, stored) = Default::default();
    let mut walker = Walker { function, pointers, dispatch, architecture, costs, code, rows, row: 0, loops, stored };
    walker.locate(span);
    walker.block(&mut body);
    // An empty kernel still has a prologue.
    if walker.code.segments.is_empty() {
        walker.new_segment(None, &mut body.instructions);
    }
    walker.row = 0;
    let mut prologue = RowWork::default();
    prologue.work[Class::Scalar as usize] = PROLOGUE;
    walker.charge(0, &prologue, 1.0);
    let code = walker.code;
    function.body = body;
    code
}

struct OpenLoop {
    induction: Induction,
    /// The parameters that are no counters.
    carried: Vec<Value>,
    /// How many iterations the compiler makes into one.
    copies: f64,
    /// Whether it can start the loads of a later one early.
    interleaves: bool,
}

/// Straight code, up to the next region.
struct Run {
    /// The instructions with their probes.
    out: Vec<Instruction>,
    segment: usize,
    /// The segments of flattened arms, by their conditions.
    guarded: FxHashMap<(Value, bool), usize>,
    sites: OpenSites,
    schedule: Schedule,
}

/// A segment, and the condition that it runs under if it is a flattened arm.
type Within = (usize, Option<(Value, bool)>);

struct Walker<'a> {
    function: &'a mut Function,
    pointers: &'a Pointers,
    dispatch: &'a Dispatch,
    architecture: &'a Architecture,
    costs: Costs,
    code: Code,
    rows: FxHashMap<(&'a str, u32), usize>,
    row: usize,
    loops: Vec<OpenLoop>,
    /// The global memory that the kernel may have written by now. AMD's scalar cache would not see that.
    stored: Vec<Place>,
}

impl Walker<'_> {
    /// Code without a place in the source belongs to the row before it.
    fn locate(&mut self, span: Span) {
        if let Some(line) = self.dispatch.compilation.sources.line(span) {
            self.row = *self.rows.entry(line).or_insert_with(|| {
                self.code.rows.push(span);
                self.code.rows.len() - 1
            });
        }
    }

    fn new_segment(&mut self, guard: Option<(Value, bool)>, out: &mut Vec<Instruction>) -> usize {
        let (index, (condition, guard)) = (self.code.segments.len(), guard.unzip());
        self.code.segments.push(Segment { is_arm: guard.is_some(), ..Segment::default() });
        out.push(self.code.probe(Probe::Segment { index, guard }, self.loops.len(), condition.as_slice(), Span::NONE));
        index
    }

    fn start_run(&mut self, mut out: Vec<Instruction>) -> Run {
        let segment = self.new_segment(None, &mut out);
        let schedule = Schedule::new(self.loops.last().map_or(&[], |it| &it.carried));
        Run { out, segment, guarded: FxHashMap::default(), sites: OpenSites::default(), schedule }
    }

    fn end_run(&mut self, run: Run) -> Vec<Instruction> {
        let copies = self.loops.last().filter(|it| it.interleaves).map_or(1.0, |it| it.copies);
        let segment = &mut self.code.segments[run.segment];
        (segment.chain, segment.overlap) = run.schedule.finish(copies);
        run.out
    }

    fn block(&mut self, block: &mut Block) {
        if block.instructions.is_empty() {
            return;
        }
        let mut run = self.start_run(Vec::new());
        for mut instruction in std::mem::take(&mut block.instructions) {
            if instruction.blocks.is_empty() {
                self.instruction(&instruction, (run.segment, None), &mut run);
                run.out.push(instruction);
            } else if can_flatten(&instruction) {
                self.flatten(instruction, &mut run);
            } else {
                self.instruction(&instruction, (run.segment, None), &mut run);
                let mut out = self.end_run(run);
                self.region(&mut instruction);
                out.push(instruction);
                run = self.start_run(out);
            }
        }
        block.instructions = self.end_run(run);
    }

    fn region(&mut self, region: &mut Instruction) {
        let Op::Loop { unroll, .. } = region.op else {
            return region.blocks.iter_mut().for_each(|block| self.block(block));
        };
        let (induction, body) = (Induction::of(self.function, self.pointers, region), &region.blocks[0]);
        let written = self.pointers.written_in(self.function, body);
        let is_ordered = |it: &Instruction| {
            let read = accessed(it)[0].map(|pointer| self.pointers.place(self.function, pointer));
            read.is_some_and(|read| written.iter().any(|place| place.may_alias(read)))
        };
        let branches = body.instructions.iter().filter(|it| !it.blocks.is_empty() && !can_flatten(it)).count();
        let is_simple = !induction.depends_on_data && !induction.tests.is_empty() && !body.any(&|it| it.op.is_loop());
        let copies = match unroll {
            _ if !is_simple => 1.0,
            UnrollHint::By(count) => count.max(1).into(),
            _ => self.unrolled_copies(region, &induction),
        };
        let interleaves = branches <= 1 && !body.any(&|it| is_ordered(it) || matches!(it.op, Op::Barrier { .. }));
        let carried = body.parameters.iter().copied().filter(|&it| !induction.is_counter(it)).collect();
        written.into_iter().for_each(|place| self.note_store(place));
        self.loops.push(OpenLoop { induction, carried, copies, interleaves });
        self.block(&mut region.blocks[0]);
        self.loops.pop();
    }

    /// A compiler must be able to count the iterations, and gains most if the copies' addresses differ by constants.
    fn unrolled_copies(&self, region: &Instruction, induction: &Induction) -> f64 {
        let (body, is_constant) = (&region.blocks[0], |&value: &Value| self.function.as_constant(value).is_some());
        let tests = |it: &Instruction| it.results.first().is_some_and(|result| induction.tests.contains(result));
        let has_unknown_step = |&value: &Value| induction.change(value) == Change::Steadily;
        let has_unknown_count = body.any(&|it| tests(it) && !it.operands.iter().any(is_constant));
        if body.any(&|it| tests(it) && it.operands.iter().any(has_unknown_step))
            || has_unknown_count && !self.architecture.unrolls_unknown_counts
        {
            return 1.0;
        }
        let is_irregular = |pointer: &Value| !matches!(induction.change(*pointer), Change::By(_));
        let gains_little = has_unknown_count && body.any(&|it| accessed(it).iter().flatten().any(is_irregular));
        let most = if gains_little { FEW_COPIES } else { MAX_COPIES };
        f64::from(1_u32 << (self.architecture.unrolled_size / body.size().max(1)).clamp(1, most).ilog2())
    }

    fn flatten(&mut self, mut branch: Instruction, run: &mut Run) {
        let condition = branch.operands[0];
        if !self.architecture.predicates {
            self.instruction(&branch, (run.segment, None), run);
            run.schedule.drain();
        }
        for (arm, holds) in branch.blocks.iter_mut().zip([true, false]).filter(|(arm, _)| !arm.instructions.is_empty())
        {
            let guard = (condition, holds);
            let segment = *run.guarded.entry(guard).or_insert_with(|| self.new_segment(Some(guard), &mut run.out));
            for instruction in std::mem::take(&mut arm.instructions) {
                self.instruction(&instruction, (segment, Some(guard)), run);
                if instruction.op.is_removable() { &mut run.out } else { &mut arm.instructions }.push(instruction);
            }
        }
        for selection in selections(&branch) {
            run.schedule.add(&selection.operands, &selection.results, Chain::default(), [None; 2]);
            run.out.push(selection);
        }
        // The stores stay under the condition.
        branch.results.clear();
        branch.blocks.iter_mut().for_each(|arm| arm.exit.values.clear());
        run.out.extend((size_of_arms(&branch) > 0).then_some(branch));
    }

    fn instruction(&mut self, instruction: &Instruction, within: Within, run: &mut Run) {
        let Instruction { op, operands, results, span, .. } = instruction;
        self.locate(*span);
        let cost = self.costs.of(self.function, instruction, self.loops.last().map(|it| &it.induction));
        let share = self.share_when_unrolled(instruction);
        self.charge(within.0, &cost.row, share);
        self.code.guessed.extend(cost.guessed.map(|what| (*span, what)));

        let pointers = accessed(instruction);
        let places = pointers.map(|pointer| Some(self.pointers.place(self.function, pointer?)));
        let mut time = time_of(instruction, &cost, share);
        match (pointers, places) {
            ([Some(pointer), Some(_)], [Some(place), _]) if matches!(op, Op::Atomic(..)) => {
                self.access(instruction, (pointer, place), Kind::Atomic, within, run);
                // A wave waits only for an atomic whose result it uses.
                time = if self.costs.is_used(results[0]) { Chain::trip(place.space) } else { time };
            }
            _ => {
                if let Some(read) =
                    pointers[0].zip(places[0]).filter(|&it| self.access(instruction, it, Kind::Load, within, run))
                {
                    time = Chain::trip(read.1.space);
                }
                if let Some(written) = pointers[1].zip(places[1]) {
                    self.access(instruction, written, Kind::Store, within, run);
                }
            }
        }
        places[1].into_iter().for_each(|place| self.note_store(place));
        let is_fence = cost.row.barriers > 0.0 || matches!(op, Op::Barrier { .. } | Op::Fence(..));
        if is_fence {
            run.sites.close_all();
            run.schedule.drain();
        }
        // A loop's operands only start its parameters.
        run.schedule.add(if op.is_loop() { &[] } else { operands }, results, time, places);
        if cost.has_branches {
            run.schedule.drain();
            self.loops.last_mut().into_iter().for_each(|it| it.interleaves = false);
        }
    }

    /// An unrolled loop tests and advances its counters once for all copies, whose addresses differ by constants.
    fn share_when_unrolled(&self, Instruction { op, operands, results, .. }: &Instruction) -> f64 {
        let Some(OpenLoop { induction, copies, .. }) = self.loops.last() else { return 1.0 };
        let is_shared = match (op, &results[..]) {
            (Op::If(_), _) => induction.tests.contains(&operands[0]),
            (Op::Compare(_), [result]) => induction.tests.contains(result),
            (Op::Binary(BinaryOp::Add | BinaryOp::Sub), &[result]) if induction.is_counter(operands[0]) => {
                matches!(induction.change(result), Change::By(_))
            }
            (_, &[result]) => {
                op.is_pure() && self.costs.is_address(result) && matches!(induction.change(result), Change::By(_))
            }
            _ => false,
        };
        if is_shared { copies.recip() } else { 1.0 }
    }

    fn charge(&mut self, segment: usize, cost: &RowWork, share: f64) {
        let rows = &mut self.code.segments[segment].rows;
        let index = rows.iter().rposition(|it| it.row == self.row).unwrap_or(rows.len());
        rows.extend((index == rows.len()).then(|| RowWork { row: self.row, ..RowWork::default() }));
        let sum = &mut rows[index];
        sum.work.iter_mut().zip(cost.work).for_each(|(sum, count)| *sum += share * count);
        sum.flops += cost.flops;
        sum.double_flops += cost.double_flops;
        sum.barriers += cost.barriers;
        sum.shuffles += cost.shuffles;
    }

    fn note_store(&mut self, place: Place) {
        if place.space != AddressSpace::Local && !self.stored.contains(&place) {
            self.stored.push(place);
        }
    }

    /// Adds an access to its site. Returns whether it needs an instruction of its own.
    fn access(
        &mut self,
        instruction: &Instruction,
        (pointer, place): (Value, Place),
        kind: Kind,
        (segment, guard): Within,
        run: &mut Run,
    ) -> bool {
        let (form, mut operands, mut texels) = (self.costs.linear.form(pointer), vec![pointer], None);
        let is_uniform = self.costs.uniformity.is_uniform(pointer) && !sites::takes_image(&instruction.op);
        let mut elements = Vec::new();
        if sites::takes_image(&instruction.op) {
            let Some((all, how)) = sites::texel_operands(self.function, instruction) else { return false };
            (operands, texels) = (all.to_vec(), Some(how));
        } else if is_uniform && place.space == AddressSpace::Constant {
            // At a fixed address, a constant is an operand of the instruction that uses it.
            let mut cost = RowWork::default();
            cost.work[Class::Scalar as usize] = if self.loops.is_empty() { 0.0 } else { 1.0 };
            self.charge(segment, &cost, 1.0);
            return false;
        } else {
            elements.extend(sites::elements(self.function, instruction, self.dispatch.module().pointer_bytes));
        }
        let open = run.sites.at(place, kind != Kind::Load);
        if matches!(instruction.op, Op::Load(access) | Op::Store(access) if !access.volatile) {
            let (site, first) =
                *open.entry((segment, kind, form.part)).or_insert((self.code.sites.len(), form.constant));
            if let Some(site) = self.code.sites.get_mut(site) {
                let distance = form.constant.wrapping_sub(first);
                site.elements
                    .extend(elements.iter().map(|it| Element { offset: it.offset.wrapping_add(distance), ..*it }));
                return true;
            }
        }
        let is_unwritten = || !self.stored.iter().any(|it| it.may_alias(place));
        let is_scalar = self.architecture.has_scalar_unit && is_uniform && kind == Kind::Load && is_unwritten();
        let route = if is_scalar { Route::Scalar } else { Route::Global };
        let is_float_atomic = kind == Kind::Atomic && self.function.ty(instruction.results[0]).is_float();
        let access = Access { segment, row: self.row, kind, route, is_float_atomic, ..Access::default() };
        let (condition, guard) = guard.unzip();
        operands.extend(condition);
        run.out.push(self.code.probe(
            Probe::Access { site: self.code.sites.len(), guard },
            self.loops.len(),
            &operands,
            instruction.span,
        ));
        self.code.sites.push(Site { access, space: place.space, elements, texels, is_uniform });
        true
    }
}

fn time_of(instruction: &Instruction, cost: &Cost, share: f64) -> Chain {
    let instructions = if instruction.blocks.is_empty() { cost.depth() } else { BRANCH_DEPTH * cost.depth().min(1.0) };
    Chain { instructions: share * instructions, local: cost.row.shuffles, global: 0.0 }
}

/// The arms' loads run before their stores, so they must stand before them too.
fn can_flatten(region: &Instruction) -> bool {
    let is_store = |op: &Op| matches!(op, Op::Store(_));
    let is_load = |op: &Op| matches!(op, Op::Load(access) if !access.volatile);
    let loads_first =
        |arm: &Block| !arm.instructions.iter().skip_while(|it| !is_store(&it.op)).any(|it| is_load(&it.op));
    size_of_arms(region) <= MAX_FLATTENED
        && is_plain_branch(region, |op| is_cheap(op) || is_store(op) || is_load(op))
        && region.blocks.iter().all(loads_first)
}
