//! `switch` statements.
//!
//! The body is cut into *sections* at its labels, and sections that fall through into each other form a *run*. Each run
//! is one block of an `Op::Switch`. Within a run, a section executes if the selector entered the run at or before it,
//! so falling through adds no depth. Labels within nested statements become `goto`s instead.

use rustc_hash::FxHashMap;

use super::function::Lowering;
use super::statement::jump_block;
use crate::ir::{BinaryOp, Block, Comparison, Jump, Label, Op, Type, Value};
use crate::opencl::tree::{LabelId, Statement, Switch};
use crate::source::Span;

#[derive(Default)]
struct Section<'s> {
    values: Vec<u64>,
    is_default: bool,
    statements: &'s [Statement],
}

/// What comes before the first label can only declare variables, and is left out.
fn sections(switch: &Switch) -> Vec<Section<'_>> {
    let values: FxHashMap<LabelId, u64> = switch.cases.iter().map(|case| (case.label, case.first)).collect();
    let is_case = |statement: &Statement| matches!(statement, Statement::Case(_));
    let mut sections = Vec::new();
    let mut rest = &switch.body[switch.body.iter().position(is_case).unwrap_or(switch.body.len())..];
    while !rest.is_empty() {
        let mut section = Section::default();
        while let [Statement::Case(label), after @ ..] = rest {
            section.values.extend(values.get(label));
            section.is_default |= switch.default == Some(*label);
            rest = after;
        }
        (section.statements, rest) = rest.split_at(rest.iter().position(is_case).unwrap_or(rest.len()));
        sections.push(section);
    }
    sections
}

impl Lowering<'_, '_> {
    #[inline(never)]
    pub fn switch(&mut self, switch: &Switch) {
        let selector = self.selector(switch);
        self.enter_block(&switch.body);
        for statement in &switch.body {
            if let Statement::Declare(variable, _) = statement {
                self.declare(*variable);
            }
        }
        let outer = self.break_jump;
        let starts_with_label = matches!(switch.body.first(), None | Some(Statement::Case(_)));
        if switch.has_nested_labels || (self.is_unstructured && !starts_with_label) {
            self.switch_by_goto(switch, selector);
        } else {
            self.switch_by_runs(switch, selector);
        }
        self.break_jump = outer;
    }

    /// The selector, with every value of a range replaced by the range's first.
    #[inline(never)]
    fn selector(&mut self, switch: &Switch) -> Value {
        let original = self.scalar(switch.selector);
        let ty = self.builder.ty(original);
        self.builder.span = switch.span;
        switch.cases.iter().filter(|case| case.first != case.last).fold(original, |selector, case| {
            let first = self.builder.constant(ty, case.first);
            let length = self.builder.constant(ty, case.last.wrapping_sub(case.first));
            let distance = self.builder.binary(BinaryOp::Sub, original, first);
            let is_within = self.builder.compare(Comparison::ULe, distance, length);
            self.builder.select(is_within, first, selector)
        })
    }

    fn switch_by_goto(&mut self, switch: &Switch, selector: Value) {
        self.scope(switch.span, |this, end| {
            let labels = switch.cases.iter().map(|case| Some(case.label)).chain([switch.default]);
            let jumps = labels.map(|label| label.map_or(Jump::Break(end), |label| Jump::Goto(this.label(label))));
            let blocks = jumps.map(|jump| jump_block(jump, &[])).collect();
            let cases = Vec::from_iter(switch.cases.iter().map(|case| vec![case.first])).into();
            let label = this.builder.function.new_label();
            this.builder.region(Op::Switch { label, cases }, &[selector], blocks, &[]);
            this.break_jump = Jump::Break(end);
            this.statements(&switch.body);
        });
    }

    fn switch_by_runs(&mut self, switch: &Switch, selector: Value) {
        let label = self.builder.function.new_label();
        self.break_jump = Jump::Break(label);
        let (mut cases, mut blocks, mut default) = (Vec::new(), Vec::new(), None);
        for run in sections(switch).split_inclusive(|section| !Statement::can_all_complete(section.statements)) {
            let block = self.run(run, selector, label, switch.span);
            if run.iter().any(|section| section.is_default) {
                default = Some(block);
            } else {
                cases.push(run.iter().flat_map(|section| section.values.iter().copied()).collect());
                blocks.push(block);
            }
        }
        blocks.push(default.unwrap_or_else(|| jump_block(Jump::Break(label), &[])));
        self.builder.span = switch.span;
        self.builder.region(Op::Switch { label, cases: cases.into() }, &[selector], blocks, &[]);
    }

    fn run(&mut self, run: &[Section], selector: Value, end: Label, span: Span) -> Block {
        self.builder.begin_block();
        if let [earlier @ .., last] = run {
            if !earlier.is_empty() {
                self.builder.span = span;
                let entry = self.entry_position(run, selector);
                for (position, section) in (0..).zip(earlier) {
                    let position = self.builder.constant(Type::I32, position);
                    self.builder.span = span;
                    let has_entered = self.builder.compare(Comparison::ULe, entry, position);
                    self.when(has_entered, span, |this| this.statements(section.statements));
                }
            }
            self.statements(last.statements);
        }
        self.builder.end_block(Jump::Break(end), &[])
    }

    /// The position of the section at which the selector enters a run.
    #[inline(never)]
    fn entry_position(&mut self, run: &[Section], selector: Value) -> Value {
        let fallback = run.iter().position(|section| section.is_default).unwrap_or(run.len() - 1);
        let others = (0..run.len()).filter(|&position| position != fallback);
        let cases = Vec::from_iter(others.clone().map(|position| run[position].values.clone())).into();
        let label = self.builder.function.new_label();
        let positions = others.chain([fallback]).map(|position| self.builder.constant(Type::I32, position as u64));
        let blocks = positions.map(|position| jump_block(Jump::Break(label), &[position])).collect();
        self.builder.region(Op::Switch { label, cases }, &[selector], blocks, &[Type::I32])[0]
    }
}
