//! Takes a function out of SSA form: the results of regions and the parameters of loops become `var`s.
//!
//! Two such values share a `var` when one is assigned to the other and they are never live together, which gives back
//! the source's `sum += x`. The values that share one are a *group*. The first of a group to appear is in a block that
//! encloses the rest, so it declares the `var`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use crate::analysis::{Uniformity, varies_in_wgsl};
use crate::ir::*;

type Live = FxHashSet<Value>;

pub struct Variables {
    /// The position in `groups` of each value that is a `var`.
    group_of: FxHashMap<Value, usize>,
    groups: Vec<Vec<Value>>,
}

impl Variables {
    pub fn new(plan: &Plan) -> Self {
        let mut variables = Variables { group_of: FxHashMap::default(), groups: Vec::new() };
        plan.function.body.visit(&mut |region| {
            let parameters = region.blocks.iter().flat_map(|block| &block.parameters);
            for &value in parameters.chain(region.results.iter().filter(|_| !region.blocks.is_empty())) {
                variables.group_of.insert(value, variables.groups.len());
                variables.groups.push(vec![value]);
            }
        });
        let (points, point_of, targets) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
        let mut liveness = Liveness { plan, variables: &variables, points, point_of, targets };
        liveness.block(&plan.function.body);
        let Liveness { points, point_of, .. } = liveness;

        let clobbers = |a: &Value, b: &Value| points[point_of[a]].contains(b);
        let counters: Live = plan.counters.values().map(|counter| counter.parameter).collect();
        // Uniform and varying values must not share a `var`. Tint does not know which way a flag sends control, so it
        // would take both for varying.
        let uniformity = plan.has_barriers.then(|| Uniformity::of(plan.function, &varies_in_wgsl));
        let vary_alike = |a, b| uniformity.as_ref().is_none_or(|it| it.is_uniform(a) == it.is_uniform(b));
        for (receiver, value) in plan.all_moves().into_iter().filter(|&(to, from)| vary_alike(to, from)) {
            let (Some(a), Some(b)) = (variables.group(receiver), variables.group(value)) else { continue };
            let (first, second) = (a.min(b), a.max(b));
            let conflicts = |a| variables.groups[second].iter().any(|b| clobbers(a, b) || clobbers(b, a));
            if a != b && !counters.contains(&value) && !variables.groups[first].iter().any(conflicts) {
                let members = std::mem::take(&mut variables.groups[second]);
                variables.group_of.extend(members.iter().map(|&member| (member, first)));
                variables.groups[first].extend(members);
            }
        }
        variables
    }

    /// Identifies the `var` that holds a value, if one does.
    pub fn group(&self, value: Value) -> Option<usize> {
        self.group_of.get(&value).copied()
    }

    pub fn members(&self, group: usize) -> &[Value] {
        &self.groups[group]
    }

    /// The assignments of a jump that change anything.
    pub fn moves(&self, plan: &Plan, jump: Jump, values: &[Value]) -> Vec<(Value, Value)> {
        let mut moves = plan.moves(jump, values);
        moves.retain(|&(receiver, value)| self.group(receiver) != self.group(value));
        moves
    }
}

/// A backward walk that finds which `var`s are live where each is assigned.
struct Liveness<'a> {
    plan: &'a Plan<'a>,
    variables: &'a Variables,
    /// For the end of each region and the start of each loop: the values that are live or assigned there.
    points: Vec<Live>,
    /// The index in `points` at which each value is assigned.
    point_of: FxHashMap<Value, usize>,
    /// What is live after each enclosing region.
    targets: FxHashMap<Label, Live>,
}

impl Liveness<'_> {
    fn block(&mut self, block: &Block) -> Live {
        let mut live = match block.exit.jump {
            Jump::Break(label) => self.targets[&label].clone(),
            _ => Live::default(),
        };
        self.add_uses(&mut live, &block.exit.values);
        for instruction in block.instructions.iter().rev() {
            if let Some(label) = instruction.op.label() {
                live = self.region(instruction, label, live);
            }
            self.add_uses(&mut live, &self.plan.inputs(instruction));
        }
        live
    }

    fn region(&mut self, region: &Instruction, label: Label, mut after: Live) -> Live {
        after.retain(|value| !region.results.contains(value));
        self.add_point(&region.results, &after);
        self.targets.insert(label, after);
        let first_inside = self.points.len();
        let mut before: Live = region.blocks.iter().flat_map(|block| self.block(block)).collect();
        self.targets.remove(&label);
        if region.op.is_loop() {
            let parameters = &region.blocks[0].parameters;
            before.retain(|value| !parameters.contains(value));
            // What an iteration needs from outside, the next one needs too.
            self.points[first_inside..].iter_mut().for_each(|point| point.extend(&before));
            self.add_point(parameters, &before);
        }
        before
    }

    fn add_point(&mut self, assigned: &[Value], live: &Live) {
        if !assigned.is_empty() {
            self.point_of.extend(assigned.iter().map(|&value| (value, self.points.len())));
            self.points.push(live.iter().chain(assigned).copied().collect());
        }
    }

    fn add_uses(&self, live: &mut Live, values: &[Value]) {
        live.extend(values.iter().filter(|&&value| self.variables.group(value).is_some()));
    }
}
