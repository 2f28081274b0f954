//! Finds where each jump really lands, and which regions need a statement that WGSL can `break` out of.
//!
//! Leaving a region that is the last thing in its block is the same as reaching the end of that block. Most jumps land
//! where falling off the end of their block would, and need no statement at all.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use super::variables::Variables;
use crate::ir::*;

pub struct Exits {
    /// The jump that leaving each region amounts to.
    after: FxHashMap<Label, Jump>,
    /// The `if`s and scopes that a jump leaves early. Each is wrapped in a `switch`, so that `break` can leave it.
    wrapped: FxHashSet<Label>,
}

struct Walk<'a> {
    plan: &'a Plan<'a>,
    variables: &'a Variables,
    /// Where a `break` lands, for each enclosing loop and `switch`.
    breaks: Vec<Jump>,
    exits: Exits,
}

impl Exits {
    pub fn new(plan: &Plan, variables: &Variables) -> Self {
        let body = &plan.function.body;
        let exits = Exits { after: FxHashMap::default(), wrapped: FxHashSet::default() };
        let mut walk = Walk { plan, variables, breaks: Vec::new(), exits };
        walk.block(body, Self::end_of(plan.function));
        walk.exits
    }

    /// The jump that reaching the end of a function's body amounts to.
    pub fn end_of(function: &Function) -> Jump {
        if function.results.is_empty() { Jump::Return } else { Jump::Unreachable }
    }

    /// The outermost jump that has the same effect.
    pub fn landing(&self, jump: Jump) -> Jump {
        match jump {
            Jump::Break(label) => self.after[&label],
            _ => jump,
        }
    }

    pub fn is_wrapped(&self, label: Label) -> bool {
        self.wrapped.contains(&label)
    }
}

impl Walk<'_> {
    /// `end` is the jump that falling off the block's end amounts to.
    fn block(&mut self, block: &Block, end: Jump) {
        let Exit { jump, ref values } = block.exit;
        let landing = self.exits.landing(jump);
        let falls_off = landing == end && self.variables.moves(self.plan, jump, values).is_empty();
        let can_share_end = match end {
            Jump::Break(_) => true,
            Jump::Unreachable => false,
            // To Tint, a `continue` that only some work-items take makes the whole loop non-uniform, even where it
            // skips nothing. So only a function without barriers gets any that the IR does not have.
            _ => !self.plan.has_barriers,
        };
        let shares_end = can_share_end && (falls_off || jump == Jump::Unreachable);
        let last = block.instructions.iter().rposition(|instruction| self.plan.is_statement(instruction));
        for (position, instruction) in block.instructions.iter().enumerate() {
            if let Some(label) = instruction.op.label() {
                let after = if shares_end && Some(position) == last { end } else { Jump::Break(label) };
                self.region(instruction, label, after);
            }
        }
        if let Jump::Break(label) = landing
            && landing != end
            && !self.breaks.contains(&landing)
        {
            self.exits.wrapped.insert(label);
        }
    }

    fn region(&mut self, region: &Instruction, label: Label, after: Jump) {
        self.exits.after.insert(label, after);
        let enclosing = self.breaks.len();
        if matches!(region.op, Op::Loop { .. } | Op::Switch { .. }) {
            self.breaks.push(after);
        }
        let end = if region.op.is_loop() { Jump::Continue(label) } else { after };
        region.blocks.iter().for_each(|block| self.block(block, end));
        self.breaks.truncate(enclosing);
    }
}
