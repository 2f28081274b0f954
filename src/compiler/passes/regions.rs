//! The part of `simplify` that reshapes control flow.
//!
//! - A branch on a constant, and a loop that never repeats, become scopes.
//! - A scope that is left only at its end is replaced by its contents.
//! - An `if` with little work in its arms becomes selects.
//! - An early exit becomes an `else`.
//! - A result or a loop parameter that always has the same value is replaced by that value.
//!
//! The larger functions are not inlined, to keep the frames of the recursive ones small.

use super::simplify::Simplifier;
use crate::ir::*;

/// An `if` whose arms hold at most this many cheap operations becomes selects.
const MAX_SPECULATED: usize = 3;
/// Early exits become nested `else` branches only this deep, as WGSL limits nesting.
const MAX_ELSE_DEPTH: usize = 16;

/// The breaks and continues seen so far that go to one region.
#[derive(Clone, Default)]
pub(super) struct IncomingJumps {
    breaks: usize,
    continues: usize,
    /// For each result, the value that all breaks give it, if they agree.
    results: Vec<Option<Value>>,
    /// For each loop parameter, the value that all continues give it, if they agree.
    parameters: Vec<Option<Value>>,
}

/// An `if` in a scope's body, with one arm that leaves the scope and one that goes on after the `if`.
struct EarlyExit {
    position: usize,
    if_label: Label,
    leaving: usize,
    staying: usize,
}

impl EarlyExit {
    /// `None` unless the first instruction that leaves `scope` has this form.
    fn first_in(body: &Block, scope: Label) -> Option<Self> {
        let position = body.instructions.iter().position(|inner| inner.any_jump(&|jump| jump == Jump::Break(scope)))?;
        let branch = &body.instructions[position];
        let Op::If(if_label) = branch.op else { return None };
        let staying = branch.blocks.iter().position(|arm| arm.exit.jump == Jump::Break(if_label))?;
        let leaving = 1 - staying;
        let mut ways_on = 0;
        for arm in &branch.blocks {
            arm.visit_blocks(&mut |block| ways_on += usize::from(block.exit.jump == Jump::Break(if_label)));
        }
        let has_form = ways_on == 1 && branch.blocks[leaving].exit.jump == Jump::Break(scope);
        has_form.then_some(Self { position, if_label, leaving, staying })
    }
}

impl Simplifier<'_> {
    #[inline(never)]
    pub(super) fn note_exit(&mut self, exit: &Exit) {
        let Some(label) = exit.jump.region() else { return };
        let incoming = &mut self.incoming[label.index()];
        let (count, agreed) = match exit.jump {
            Jump::Break(_) => (&mut incoming.breaks, &mut incoming.results),
            _ => (&mut incoming.continues, &mut incoming.parameters),
        };
        *count += 1;
        if *count == 1 {
            *agreed = exit.values.iter().copied().map(Some).collect();
        }
        agreed.iter_mut().zip(&exit.values).for_each(|(agreed, &value)| *agreed = agreed.filter(|&it| it == value));
    }

    /// Adds the region to the block, in its simplest form. If control never gets past it, returns the block's new exit.
    pub(super) fn region(&mut self, label: Label, mut region: Instruction) -> Option<Exit> {
        self.decide_branch(label, &mut region);
        match region.op {
            // An earlier iteration may have written to any memory.
            Op::Loop { .. } => self.forget_memory(),
            Op::Scope(_) if self.depth < MAX_ELSE_DEPTH => self.turn_early_exit_into_else(label, &mut region.blocks[0]),
            _ => {}
        }
        region.blocks.iter_mut().for_each(|block| self.block(block));
        self.close_region(label, region)
    }

    /// Finishes [`Self::region`], once the blocks are simplified and every jump to `label` has been seen.
    #[inline(never)]
    fn close_region(&mut self, label: Label, mut region: Instruction) -> Option<Exit> {
        self.span = region.span;
        let incoming = std::mem::take(&mut self.incoming[label.index()]);
        if region.op.is_loop() {
            self.simplify_loop(label, &mut region, &incoming);
        }
        let ends_in_break = |block: &Block| block.exit.jump == Jump::Break(label);
        match region.op {
            // Nothing breaks from the scope, but perhaps its own last exit.
            Op::Scope(_) if incoming.breaks == usize::from(ends_in_break(&region.blocks[0])) => {
                let body = std::mem::take(&mut region.blocks[0]);
                self.out.extend(body.instructions);
                if incoming.breaks == 0 {
                    return Some(body.exit);
                }
                self.replace(&region.results, &body.exit.values);
                return None;
            }
            Op::If(_) if region.blocks.iter().all(ends_in_break) && is_cheap(&region) => {
                self.speculate(region);
                return None;
            }
            _ => {}
        }
        self.forward_agreed_results(&region, &incoming);
        self.out.push(region);
        (incoming.breaks == 0).then(|| Exit::new(Jump::Unreachable, &[]))
    }

    /// Makes a branch on a constant a scope.
    #[inline(never)]
    fn decide_branch(&mut self, label: Label, region: &mut Instruction) {
        let Some(bits) = region.operands.first().and_then(|&operand| self.function.as_constant(operand)) else {
            return;
        };
        if let Some(arm) = region.op.arm_for(bits) {
            let chosen = std::mem::take(&mut region.blocks[arm]);
            *region = Instruction::region(Op::Scope(label), &[], &region.results, vec![chosen], region.span);
        }
    }

    /// Turns `scope { if c { a; break scope }; b }` into `scope { if c { a } else { b } }`. Nothing then leaves the scope
    /// early, so `close_region` removes it.
    #[inline(never)]
    fn turn_early_exit_into_else(&mut self, scope: Label, body: &mut Block) {
        let Some(EarlyExit { position, if_label, leaving, staying }) = EarlyExit::first_in(body, scope) else { return };
        let rest = body.instructions.split_off(position + 1);
        let branch = &mut body.instructions[position];
        let types: Vec<Type> = branch.blocks[leaving].exit.values.iter().map(|&it| self.function.ty(it)).collect();
        let arm = &mut branch.blocks[staying];
        self.replace(&branch.results, &arm.exit.values);

        // The rest of the body may have early exits too, so it moves into the staying arm within a new scope.
        let inner_scope = self.function.new_label();
        self.incoming.push(IncomingJumps::default());
        let mut tail = Block::new(std::mem::take(&mut arm.instructions), std::mem::take(&mut body.exit));
        tail.instructions.extend(rest);
        tail.redirect(Jump::Break(scope), Jump::Break(inner_scope));
        let inner_results = self.function.new_values(&types);
        let wrapped = Instruction::region(Op::Scope(inner_scope), &[], &inner_results, vec![tail], branch.span);
        *arm = Block::new(vec![wrapped], Exit::new(Jump::Break(if_label), &inner_results));

        // Both arms now give the scope's results, by way of the `if`.
        branch.blocks[leaving].redirect(Jump::Break(scope), Jump::Break(if_label));
        branch.results = self.function.new_values(&types);
        body.exit = Exit::new(Jump::Break(scope), &branch.results);
    }

    /// Replaces the parameters that never change, and makes a loop that never repeats a scope.
    fn simplify_loop(&mut self, label: Label, region: &mut Instruction, incoming: &IncomingJumps) {
        let body = &mut region.blocks[0];
        let mut changed = false;
        for (position, (&parameter, &first)) in body.parameters.iter().zip(&region.operands).enumerate() {
            if incoming.continues == 0
                || incoming.parameters[position].is_some_and(|next| next == parameter || next == first)
            {
                self.replace(&[parameter], &[first]);
                changed = true;
            }
        }
        if changed {
            body.replace_uses(&mut |mut value| {
                self.resolve(std::slice::from_mut(&mut value));
                value
            });
        }
        if incoming.continues == 0 {
            body.parameters.clear();
            region.operands.clear();
            region.op = Op::Scope(label);
        }
    }

    /// Runs both arms of an `if`, and selects between their results.
    fn speculate(&mut self, mut branch: Instruction) {
        for arm in &mut branch.blocks {
            self.out.append(&mut arm.instructions);
        }
        for (position, &result) in branch.results.iter().enumerate() {
            let operands =
                [branch.operands[0], branch.blocks[0].exit.values[position], branch.blocks[1].exit.values[position]];
            let chosen = self.pure(Op::Select, &operands, self.function.ty(result));
            self.replace(&[result], &[chosen]);
        }
    }

    /// Replaces each result to which every break gives the same value, if that value is defined outside the region.
    fn forward_agreed_results(&mut self, region: &Instruction, incoming: &IncomingJumps) {
        let mut agreed: Vec<(Value, Value)> = Vec::new();
        for (&result, value) in region.results.iter().zip(&incoming.results) {
            agreed.extend(value.map(|value| (value, result)));
        }
        if agreed.is_empty() {
            return;
        }
        agreed.iter_mut().for_each(|(value, _)| self.resolve(std::slice::from_mut(value)));
        let mut outside: rustc_hash::FxHashSet<Value> = agreed.iter().map(|&(value, _)| value).collect();
        for block in &region.blocks {
            block.visit_blocks(&mut |inner| {
                let defined = inner.instructions.iter().flat_map(|instruction| &instruction.results);
                defined.chain(&inner.parameters).for_each(|value| _ = outside.remove(value));
            });
        }
        for (value, result) in agreed.into_iter().filter(|(value, _)| outside.contains(value)) {
            self.replace(&[result], &[value]);
        }
    }
}

/// Whether running both arms of an `if` is safe, and costs less than a branch.
fn is_cheap(branch: &Instruction) -> bool {
    let is_cheap = |instruction: &Instruction| match instruction.op {
        Op::Binary(op) => !op.divides_integers() && op != BinaryOp::FDiv,
        Op::Unary(UnaryOp::Sqrt) | Op::Native(_) | Op::Builtin(_) => false,
        _ => instruction.op.is_pure(),
    };
    let mut instructions = branch.blocks.iter().flat_map(|arm| &arm.instructions);
    instructions.clone().count() <= MAX_SPECULATED && instructions.all(is_cheap)
}
