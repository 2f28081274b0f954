//! What a kernel asks of a register file, before any one compiler's constants are applied.

use super::arrays::Arrays;
use super::calibration::{Calibration, Formula};
use super::code::WORD;
use super::tally::{Point, Tally, Term};
use super::{code_motion, costs, latency, liveness, local_variables, select};
use crate::Figure;
use crate::usage::{Conditions, Pressure, ScratchVariable, Usage};
use clscope_compiler::analysis::call_order;
use clscope_compiler::ir::Module;
use clscope_compiler::source::Span;

/// `.sgpr_count` includes VCC beyond the registers that a wave can address.
const CONDITION_REGISTERS: u64 = 2;
/// The table that NVIDIA's `sin`, `cos` and `tan` keep on the stack.
const ANGLE_REDUCTION_BYTES: u64 = 32;
/// How far a frame's alignment and the compiler's own slots can take it past its variables.
const FRAME_SLACK_BYTES: u64 = 32;
/// The largest array with a computed index that stays in registers, if a compiler can index them and if it cannot.
const MAX_INDEXED_REGISTERS: u32 = 32;
const MAX_SELECTED_REGISTERS: u32 = 4;

/// How a compiler treats a private array that is indexed at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    /// It indexes the register file, as AMD's and Intel's can.
    Registers,
    /// It goes to memory, unless it is a vector's few lanes.
    Memory,
}

pub struct Demand {
    /// The terms at each node, in the order of the code.
    pub points: Vec<(Span, Point)>,
    in_scratch: Vec<ScratchVariable>,
    /// The arrays that we take to be in registers, but that a compiler may put in scratch.
    borderline_bytes: u64,
    library_stack_bytes: u64,
    live_local_bytes: u64,
}

impl Demand {
    /// `module` holds one kernel, as [`super::optimized`] gives it.
    pub fn of(module: &Module, indexing: Indexing) -> Self {
        let largest_array = match indexing {
            Indexing::Registers => MAX_INDEXED_REGISTERS,
            Indexing::Memory => MAX_SELECTED_REGISTERS,
        };
        let mut demand = Self {
            points: Vec::new(),
            in_scratch: Vec::new(),
            borderline_bytes: 0,
            library_stack_bytes: 0,
            live_local_bytes: local_variables::live_bytes(module),
        };
        let mut callees = vec![0; module.functions.len()];
        // The kernel comes last, so its points are the ones that stay.
        for id in call_order(module, [module.kernels[0].function]).functions {
            let function = module.function(id);
            let arrays = Arrays::of(function, largest_array);
            let mut code = select::select(module, function, &arrays, &callees);
            code_motion::move_code(&mut code);
            let (intervals, mut tally) = (liveness::intervals(&code), Tally::new(code.nodes.len()));
            liveness::count(&code, &intervals, &mut tally);
            latency::count(&code, &intervals, &mut tally);
            demand.points = code.nodes.iter().map(|node| node.span).zip(tally.points()).collect();

            // A function that is called has its arguments in vector registers.
            let terms = [Term::Varying, Term::Uniform, Term::Argument, Term::Working];
            let needed =
                |(_, point): &(Span, Point)| terms.iter().map(|&term| point[term as usize]).sum::<f32>() as u32;
            callees[id.index()] = WORD * demand.points.iter().map(needed).max().unwrap_or(0);
            demand.borderline_bytes += arrays.bytes_in_registers();
            demand.in_scratch.extend(arrays.in_scratch);
            if indexing == Indexing::Memory && !module.relaxed_math && function.body.any(&costs::reduces_angle) {
                demand.library_stack_bytes = ANGLE_REDUCTION_BYTES;
            }
        }
        demand
    }

    /// The usage under one compiler's calibration. `uncertainty` is a factor that widens the ranges each way.
    pub fn usage(&self, calibration: &Calibration, uncertainty: f32, conditions: &Conditions) -> Usage {
        let goal = conditions.register_goal.min(conditions.register_budget);
        let (vector, wanted) = self.count(&calibration.vector, goal, uncertainty);
        let scalar = calibration.scalar.as_ref().zip(conditions.registers.scalar_max).map(|(formula, most)| {
            let (counts, peak) = self.count(formula, most, uncertainty);
            (counts, peak.map(|count| count.min(most + CONDITION_REGISTERS)))
        });
        let mut pressure: Vec<Pressure> = Vec::new();
        for (index, &(span, _)) in self.points.iter().enumerate() {
            let (vector, scalar) = (vector[index], scalar.as_ref().map_or(0, |(counts, _)| counts[index]));
            match pressure.last_mut().filter(|last| last.span == span) {
                Some(last) => (last.vector, last.scalar) = (last.vector.max(vector), last.scalar.max(scalar)),
                None => pressure.push(Pressure { span, vector, scalar }),
            }
        }
        let spill = wanted.map(|count| 4 * count.saturating_sub(conditions.register_budget));
        Usage {
            vector_registers: wanted.map(|count| count.min(conditions.register_budget)),
            scalar_registers: scalar.map(|(_, peak)| peak),
            scratch_bytes: Some(self.frame_bytes().combine(spill, u64::saturating_add)),
            spill_bytes: Some(spill),
            local_bytes: None,
            live_local_bytes: Some(self.live_local_bytes),
            scratch_variables: self.in_scratch.clone(),
            pressure,
        }
    }

    /// The registers at each point, and at the peak.
    fn count(&self, formula: &Formula, goal: u64, uncertainty: f32) -> (Vec<u64>, Figure) {
        let evaluate = formula.evaluator(goal);
        let exact: Vec<f32> = self.points.iter().map(|(_, point)| evaluate(point)).collect();
        let peak = exact.iter().copied().fold(1.0, f32::max);
        let [low, high] = formula.ranges[Formula::class_of(peak)];
        let whole = |count: f32| (count.round() as u64).max(1);
        let figure = Figure::estimated(whole(peak), whole(peak * low / uncertainty), whole(peak * high * uncertainty));
        (exact.into_iter().map(whole).collect(), figure)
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
