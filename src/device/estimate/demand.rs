//! What a kernel asks of a register file, before any one compiler's constants are applied.

use super::arrays::Arrays;
use super::backend::{Backend, UNCHECKED_UNCERTAINTY, Vendor};
use super::calibration::{Calibration, Formula, Points};
use super::code::{Code, Node, WORD};
use super::memories::Memories;
use super::schedule::{MARGIN, Scheduler};
use super::tally::{Point, Term};
use super::{code_motion, costs, liveness, local_variables, select};
use crate::Figure;
use crate::usage::{Conditions, Pressure, ScratchVariable, Usage};
use clscope_compiler::analysis::call_order;
use clscope_compiler::ir::{Module, Op};
use clscope_compiler::options::BuildOptions;
use clscope_compiler::source::Span;

/// `.sgpr_count` includes VCC beyond the registers that a wave can address.
const CONDITION_REGISTERS: u64 = 2;
/// The table that NVIDIA's `sin`, `cos` and `tan` keep on the stack.
const ANGLE_REDUCTION_BYTES: u64 = 32;
/// How far a frame's alignment and the compiler's own slots can take it past its variables.
const FRAME_SLACK_BYTES: u64 = 32;
/// On NVIDIA `printf` and `assert` are calls, whose convention takes this many registers.
const CALLING_REGISTERS: u64 = 24;
/// A larger function keeps its order, which bounds the time of a report on many devices.
const MAX_SCHEDULED_NODES: usize = 50_000;
/// Allocation takes about a tenth more registers than a schedule has live.
const FRAGMENTATION_DIVISOR: u64 = 10;

pub struct Demand {
    pub backend: Backend,
    pub points: Points,
    /// Of each of the scheduled points.
    spans: Vec<Span>,
    in_scratch: Vec<ScratchVariable>,
    /// The arrays that we take to be in registers, but that a compiler may put in scratch.
    borderline_bytes: u64,
    library_stack_bytes: u64,
    live_local_bytes: u64,
}

/// The most registers that leave room for as many waves as `count` does.
fn allowance(conditions: &Conditions, count: u64) -> u64 {
    let granule = conditions.registers.granule.max(1);
    let allocated = count.max(conditions.register_goal).max(1).next_multiple_of(granule);
    conditions.registers.file.map_or(allocated, |file| file / (file / allocated).max(1) / granule * granule)
}

/// The order in which the nodes run, and the registers that the scheduler aimed to stay within. If the kernel loses
/// waves anyway, the scheduler goes over it again with the registers that this has freed.
fn schedule<'a>(code: &'a Code, memories: &Memories, vendor: Vendor, conditions: &Conditions) -> (Vec<&'a Node>, u64) {
    // Intel's compiler would rather have a wider sub-group than hide latency.
    if vendor == Vendor::Intel || code.nodes.len() > MAX_SCHEDULED_NODES {
        return (Vec::from_iter(&code.nodes), 0);
    }
    let scheduler = Scheduler::new(code, memories.count(), vendor == Vendor::Nvidia);
    let (goal, allowance) = (conditions.register_goal, |count| allowance(conditions, count));
    let (order, peak) = scheduler.run(goal, &allowance);
    let reserved = if vendor == Vendor::Nvidia { MARGIN } else { 0 };
    match allowance(peak + peak.div_ceil(FRAGMENTATION_DIVISOR) + reserved).min(conditions.register_budget) {
        limit if limit > goal => (scheduler.run(limit, &allowance).0, limit),
        _ => (order, goal),
    }
}

/// The peak of a plain sum of terms.
fn most_live(points: &[Point], terms: &[Term]) -> u32 {
    points.iter().map(|point| terms.iter().map(|&term| point[term as usize]).sum::<f32>() as u32).fold(0, u32::max)
}

impl Demand {
    /// `module` holds one kernel, as [`super::unrolled`] gives it.
    pub fn of(module: &Module, conditions: &Conditions) -> Self {
        let kernel = &module.kernels[0];
        let backend = Backend::nearest(conditions, kernel.cuda.is_some());
        let mut demand = Self {
            backend,
            points: Points::default(),
            spans: Vec::new(),
            in_scratch: Vec::new(),
            borderline_bytes: 0,
            library_stack_bytes: 0,
            live_local_bytes: local_variables::live_bytes(module),
        };
        let mut callees = vec![0; module.functions.len()];
        // The kernel comes last, so its points are the ones that stay.
        for id in call_order(module, [kernel.function]).functions {
            let function = module.function(id);
            let arrays = Arrays::of(function, backend.indexed_words);
            let memories = Memories::new(function, (id == kernel.function).then_some(kernel));
            let wave = conditions.sub_group_size;
            let mut code = select::select(select::Input {
                module,
                function,
                backend,
                wave,
                arrays: &arrays,
                memories: &memories,
                callees: &callees,
            });
            code_motion::move_code(&mut code);
            let (order, limit) = schedule(&code, &memories, backend.vendor, conditions);
            let as_written = liveness::points(&code, &Vec::from_iter(&code.nodes));
            // A function that is called has its arguments in vector registers.
            callees[id.index()] =
                WORD * most_live(&as_written, &[Term::Varying, Term::Uniform, Term::Argument, Term::Working]);
            let prints = backend.vendor == Vendor::Nvidia && function.body.any(&|it| matches!(it.op, Op::Printf(_)));
            let least = if prints { CALLING_REGISTERS } else { demand.points.least };
            demand.points = Points { as_written, scheduled: liveness::points(&code, &order), limit, least };
            demand.spans = order.iter().map(|node| node.span).collect();
            demand.borderline_bytes += arrays.bytes_in_registers();
            demand.in_scratch.extend(arrays.in_scratch);
            if backend.vendor == Vendor::Nvidia && !module.relaxed_math && function.body.any(&costs::reduces_angle) {
                demand.library_stack_bytes = ANGLE_REDUCTION_BYTES;
            }
        }
        demand
    }

    /// The usage under one compiler's calibration.
    pub fn usage(&self, calibration: &Calibration, conditions: &Conditions) -> Usage {
        let is_unoptimized = BuildOptions::parse(conditions.build_options).is_ok_and(|options| options.opt_disable);
        let uncertainty = self.backend.uncertainty * if is_unoptimized { UNCHECKED_UNCERTAINTY } else { 1.0 };
        let (vector, wanted) = self.count(&calibration.vector, uncertainty);
        let scalar = calibration.scalar.as_ref().zip(conditions.registers.scalar_max).map(|(formula, most)| {
            let (counts, peak) = self.count(formula, uncertainty);
            (counts, peak.map(|count| count.min(most + CONDITION_REGISTERS)))
        });
        let mut pressure: Vec<Pressure> = Vec::new();
        for (index, &span) in self.spans.iter().enumerate() {
            let (vector, scalar) = (vector[index], scalar.as_ref().map_or(0, |(counts, _)| counts[index]));
            match pressure.last_mut().filter(|last| last.span == span) {
                Some(last) => (last.vector, last.scalar) = (last.vector.max(vector), last.scalar.max(scalar)),
                None => pressure.push(Pressure { span, vector, scalar }),
            }
        }
        let budget = conditions.register_budget;
        // Over the budget, each live value is spilled whole, whatever its fitted weight.
        let live = u64::from(most_live(&self.points.scheduled, &[Term::Varying]));
        let spill = wanted.map(|count| if count > budget { 4 * (count.max(live) - budget) } else { 0 });
        Usage {
            vector_registers: wanted.map(|count| count.min(budget)),
            scalar_registers: scalar.map(|(_, peak)| peak),
            scratch_bytes: Some(self.frame_bytes().combine(spill, u64::saturating_add)),
            spill_bytes: Some(spill),
            local_bytes: None,
            live_local_bytes: Some(self.live_local_bytes),
            scratch_variables: self.in_scratch.clone(),
            pressure,
        }
    }

    /// The registers at each point, scaled so that they peak at the kernel's, and the kernel's. `uncertainty` is a
    /// factor that widens the range each way.
    fn count(&self, formula: &Formula, uncertainty: f32) -> (Vec<u64>, Figure) {
        let (total, live): (_, Vec<f32>) =
            (formula.count(&self.points), self.points.scheduled.iter().map(formula.evaluator()).collect());
        let peak = live.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let [low, high] = formula.ranges[Formula::class_of(total)];
        let whole = |count: f32| (count.round() as u64).max(1);
        let figure =
            Figure::estimated(whole(total), whole(total * low / uncertainty), whole(total * high * uncertainty));
        (live.into_iter().map(|count| whole(count / peak * total)).collect(), figure)
    }

    /// Variables that are not live together can share memory, and a compiler may keep a small one in registers.
    fn frame_bytes(&self) -> Figure {
        let sizes = || self.in_scratch.iter().map(|variable| variable.bytes);
        let total = sizes().sum::<u64>() + self.library_stack_bytes;
        let least = sizes().max().filter(|&largest| largest > 4 * FRAME_SLACK_BYTES).unwrap_or(0);
        let most = total + self.borderline_bytes;
        Figure::estimated(total, least, if most > 0 { most + FRAME_SLACK_BYTES } else { 0 })
    }
}
