//! Predicts the registers that a vendor's compiler gives a kernel.

mod arrays;
mod classes;
mod code;
mod costs;
mod place;
mod pressure;
mod select;

use std::cell::OnceCell;

use self::arrays::Arrays;
pub use self::pressure::Point;
use super::Driver;
use super::Figure;
use super::usage::{Conditions, Estimator, Pressure, ScratchVariable, Usage};
use crate::compiler::analysis::call_order;
use crate::compiler::ir::Module;
use crate::compiler::passes::{Inlining, Plan, Unrolling, extract_kernel, optimize};
use crate::compiler::source::Span;

pub struct KernelEstimator<'a> {
    module: &'a Module,
    kernel: usize,
    analysis: OnceCell<Option<Analysis>>,
}

pub struct Analysis {
    pub points: Vec<(Span, Point)>,
    pub scratch: Vec<ScratchVariable>,
    pub text: String,
}

impl<'a> KernelEstimator<'a> {
    pub fn new(module: &'a Module, kernel: usize) -> Self {
        Self { module, kernel, analysis: OnceCell::new() }
    }
}

pub fn analyse(module: &Module, kernel: usize, thresholds: [usize; 3], array: u32, dump: bool) -> Option<Analysis> {
    let mut module = extract_kernel(module, kernel);
    let [threshold, private_array_threshold, local_array_threshold] = thresholds;
    let unrolling = Some(Unrolling { threshold, private_array_threshold, local_array_threshold });
    let local_size = module.kernels[0].required_work_group_size;
    optimize(&mut module, &Plan { inlining: Inlining::Eager, unrolling, local_size }).ok()?;
    let mut callees = vec![0; module.functions.len()];
    let mut analysis = Analysis { points: Vec::new(), scratch: Vec::new(), text: String::new() };
    for id in call_order(&module, [module.kernels[0].function]).functions {
        let function = module.function(id);
        let arrays = Arrays::of(function, array);
        let mut code = select::select(&module, function, &arrays, &callees);
        place::place(&mut code);
        let points = pressure::points(&code);
        callees[id.index()] =
            points.iter().map(|point| point.live[0] + point.live[1] + point.working).max().unwrap_or(0);
        if dump {
            analysis.text = format!("{module}");
        }
        analysis.points = code.nodes.iter().map(|node| node.span).zip(points).collect();
        analysis.scratch.extend(arrays.in_scratch);
    }
    Some(analysis)
}

impl Estimator for KernelEstimator<'_> {
    fn estimate(&self, conditions: &Conditions) -> Option<Usage> {
        let analysis =
            self.analysis.get_or_init(|| analyse(self.module, self.kernel, [300, 2700, 1000], 32, false)).as_ref()?;
        let vector = |point: &Point| u64::from(point.live[0] + point.live[1] + point.working);
        let scalar = |point: &Point| u64::from(point.live[2] + point.live[3] + point.live[4]);
        let pressure: Vec<Pressure> = analysis
            .points
            .iter()
            .map(|(span, point)| Pressure { span: *span, vector: vector(point), scalar: scalar(point) })
            .collect();
        let wide = |value: u64, most: u64| Figure::estimated(value, value / 2, value * 2).map(|count| count.min(most));
        let base = if conditions.driver == Driver::Nvidia { 10 } else { 3 };
        let peak = pressure.iter().map(|it| it.vector).max()? + base;
        let scalar_peak = pressure.iter().map(|it| it.scalar).max()? + 10;
        let scratch = analysis.scratch.iter().map(|variable| variable.bytes).sum();
        Some(Usage {
            scalar_registers: conditions.registers.scalar_max.map(|most| wide(scalar_peak, most)),
            scratch_bytes: Some(wide(scratch, u64::MAX)),
            spill_bytes: Some(wide(4 * peak.saturating_sub(conditions.register_budget), u64::MAX)),
            scratch_variables: analysis.scratch.clone(),
            pressure,
            ..Usage::of_registers(wide(peak, conditions.register_budget))
        })
    }
}
