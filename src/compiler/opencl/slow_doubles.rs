//! Warns of each line on which constants alone, such as the 0.1 of `x * 0.1`, bring in software doubles.
//!
//! The checker lists the candidates. Those that `passes::narrow_doubles` leaves in a copy of the code get the warning.

use rustc_hash::FxHashSet;

use super::check::with_float_fix;
use super::limits::MAX_WARNINGS;
use super::tree::DoubleArithmetic;
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, FunctionPipeline, Instruction, Module, Op, Type};
use crate::passes::{Facts, MAX_ANALYZED_SIZE, clean_up_passes, narrow_doubles_in};
use crate::source::{SourceMap, Span};
use clscope_base::sort::sort_by_key;

pub fn warnings(mut candidates: Vec<DoubleArithmetic>, module: &Module, sources: &SourceMap) -> Vec<Diagnostic> {
    if candidates.is_empty() {
        return Vec::new();
    }
    let remaining = operations_left_in_double(module);
    candidates.retain(|candidate| candidate.operations.iter().any(|span| remaining.contains(span)));
    sort_by_key(&mut candidates, |candidate| candidate.first_constant.start);
    let lines = candidates.chunk_by(|a, b| sources.line(a.first_constant) == sources.line(b.first_constant));
    lines.take(MAX_WARNINGS).map(warning).collect()
}

fn warning(on_one_line: &[DoubleArithmetic]) -> Diagnostic {
    let message = "a constant with no 'f' makes this arithmetic 'double', which on this device is software and far \
                   slower than 'float'";
    let hint = "if a float will do, write it with an 'f', as in 0.1f or M_PI_F, or build with \
                -cl-single-precision-constant";
    let edits = on_one_line.iter().flat_map(|candidate| candidate.edits.iter().flatten()).cloned().collect();
    with_float_fix(Diagnostic::advice(on_one_line[0].first_constant, message).with_hint(hint), edits)
}

fn operations_left_in_double(module: &Module) -> FxHashSet<Span> {
    let mut spans = FxHashSet::default();
    for function in &module.functions {
        let has_doubles = function.body.any(&|instruction| computes_with_doubles(function, instruction));
        if !has_doubles || function.body.size() > MAX_ANALYZED_SIZE {
            continue;
        }
        let mut copy = function.clone();
        let mut pipeline = FunctionPipeline::new(&mut copy, module);
        clean_up_passes(&mut pipeline, Facts::default());
        pipeline.run("narrow_doubles", |function| narrow_doubles_in(function, module.size_type()));
        copy.body.visit(&mut |instruction| {
            spans.extend(computes_with_doubles(&copy, instruction).then_some(instruction.span));
        });
    }
    spans
}

/// Choosing between two doubles only moves them.
fn computes_with_doubles(function: &Function, Instruction { op, operands, .. }: &Instruction) -> bool {
    op.is_pure() && *op != Op::Select && operands.iter().any(|&operand| function.ty(operand) == Type::F64)
}
