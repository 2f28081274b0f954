//! The part of `simplify` that reshapes control flow.

use super::simplify::Simplifier;
use crate::ir::*;

/// An `if` whose arms hold at most this many cheap operations becomes selects.
const MAX_SPECULATED: usize = 3;
/// Early exits become nested `else` branches only this deep, as WGSL limits nesting.
const MAX_ELSE_DEPTH: usize = 16;

/// The exits seen so far that go to one region.
#[derive(Clone, Default)]
pub(super) struct Arrivals {
    breaks: usize,
    continues: usize,
    /// For each result, the value that all breaks give it, if they agree.
    results: Vec<Option<Value>>,
    /// For each loop parameter, the value that all continues give it, if they agree.
    parameters: Vec<Option<Value>>,
}

impl Simplifier<'_> {
    #[inline(never)]
    pub(super) fn note_exit(&mut self, exit: &Exit) {
        let Some(label) = exit.jump.region() else { return };
        let arrivals = &mut self.arrivals[label.index()];
        let (count, agreed) = match exit.jump {
            Jump::Break(_) => (&mut arrivals.breaks, &mut arrivals.results),
            _ => (&mut arrivals.continues, &mut arrivals.parameters),
        };
        *count += 1;
        if *count == 1 {
            *agreed = exit.values.iter().copied().map(Some).collect();
        }
        agreed.iter_mut().zip(&exit.values).for_each(|(agreed, &value)| *agreed = agreed.filter(|&it| it == value));
    }

    /// Returns the enclosing block's exit if control cannot pass the region.
    pub(super) fn region(&mut self, label: Label, mut region: Instruction) -> Option<Exit> {
        self.decide_branch(label, &mut region);
        match region.op {
            Op::Loop { .. } => self.forget_memory(),
            Op::Scope(_) if self.depth < MAX_ELSE_DEPTH => self.turn_early_exit_into_else(label, &mut region.blocks[0]),
            _ => {}
        }
        region.blocks.iter_mut().for_each(|block| self.block(block));
        self.close_region(label, region)
    }

    #[inline(never)]
    fn close_region(&mut self, label: Label, mut region: Instruction) -> Option<Exit> {
        self.span = region.span;
        let arrivals = std::mem::take(&mut self.arrivals[label.index()]);
        if region.op.is_loop() {
            self.simplify_loop(label, &mut region, &arrivals);
        }
        let falls_out = |block: &Block| block.exit.jump == Jump::Break(label);
        match region.op {
            Op::Scope(_) if arrivals.breaks == usize::from(falls_out(&region.blocks[0])) => {
                let body = region.blocks.swap_remove(0);
                self.out.extend(body.instructions);
                if arrivals.breaks == 0 {
                    return Some(body.exit);
                }
                self.replace(&region.results, &body.exit.values);
                return None;
            }
            Op::If(_) if region.blocks.iter().all(falls_out) && is_cheap(&region) => {
                self.speculate(region);
                return None;
            }
            _ => {}
        }
        self.forward_agreed_results(&region, &arrivals);
        self.out.push(region);
        (arrivals.breaks == 0).then(Exit::default)
    }

    /// Makes a branch on a constant a scope.
    #[inline(never)]
    fn decide_branch(&mut self, label: Label, region: &mut Instruction) {
        let Some(bits) = region.operands.first().and_then(|&operand| self.function.as_constant(operand)) else {
            return;
        };
        if let Some(arm) = region.op.arm_for(bits) {
            let chosen = region.blocks.swap_remove(arm);
            *region = Instruction::region(Op::Scope(label), &[], &region.results, vec![chosen], region.span);
        }
    }

    /// Turns `scope { if c { a; break scope }; b }` into `scope { if c { a } else { b } }`, whose scope then goes.
    #[inline(never)]
    fn turn_early_exit_into_else(&mut self, scope: Label, body: &mut Block) {
        let leaves_scope = |jump| jump == Jump::Break(scope);
        let Some(position) = body.instructions.iter().position(|inner| inner.any_jump(&leaves_scope)) else { return };
        let branch = &body.instructions[position];
        let Op::If(own) = branch.op else { return };
        let Some(staying) = branch.blocks.iter().position(|arm| arm.exit.jump == Jump::Break(own)) else { return };
        let mut breaks = 0;
        for arm in &branch.blocks {
            arm.visit_blocks(&mut |block| breaks += usize::from(block.exit.jump == Jump::Break(own)));
        }
        if breaks != 1 || !leaves_scope(branch.blocks[1 - staying].exit.jump) {
            return;
        }
        let types: Vec<Type> = branch.blocks[1 - staying].exit.values.iter().map(|&it| self.function.ty(it)).collect();

        let rest = body.instructions.split_off(position + 1);
        let branch = &mut body.instructions[position];
        let arm = &mut branch.blocks[staying];
        self.replace(&branch.results, &arm.exit.values);
        // The rest may have early exits too, so it gets a scope of its own.
        let inner = self.function.new_label();
        self.arrivals.push(Arrivals::default());
        let mut tail = Block::new(std::mem::take(&mut arm.instructions), std::mem::take(&mut body.exit));
        tail.instructions.extend(rest);
        tail.redirect(Jump::Break(scope), Jump::Break(inner));
        let [inner_results, results] =
            [(); 2].map(|()| types.iter().map(|&ty| self.function.new_value(ty)).collect::<Values>());
        let wrapped = Instruction::region(Op::Scope(inner), &[], &inner_results, vec![tail], branch.span);
        *arm = Block::new(vec![wrapped], Exit::new(Jump::Break(own), &inner_results));
        branch.blocks[1 - staying].redirect(Jump::Break(scope), Jump::Break(own));
        body.exit = Exit::new(Jump::Break(scope), &results);
        branch.results = results;
    }

    /// Replaces the parameters that never change, and makes a loop that never repeats a scope.
    fn simplify_loop(&mut self, label: Label, region: &mut Instruction, arrivals: &Arrivals) {
        let body = &mut region.blocks[0];
        let mut changed = false;
        for (position, (&parameter, &first)) in body.parameters.iter().zip(&region.operands).enumerate() {
            if arrivals.continues == 0
                || arrivals.parameters[position].is_some_and(|next| next == parameter || next == first)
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
        if arrivals.continues == 0 {
            body.parameters.clear();
            region.operands.clear();
            region.op = Op::Scope(label);
        }
    }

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

    /// Replaces each result that is always one value from outside the region.
    fn forward_agreed_results(&mut self, region: &Instruction, arrivals: &Arrivals) {
        let mut agreed: Vec<(Value, Value)> = Vec::new();
        for (&result, value) in region.results.iter().zip(&arrivals.results) {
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

fn is_cheap(branch: &Instruction) -> bool {
    let is_cheap = |instruction: &Instruction| match instruction.op {
        Op::Binary(op) => {
            !matches!(op, BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem | BinaryOp::FDiv)
        }
        Op::Unary(UnaryOp::Sqrt) | Op::Native(_) | Op::Builtin(_) => false,
        _ => instruction.op.is_pure(),
    };
    let mut instructions = branch.blocks.iter().flat_map(|arm| &arm.instructions);
    instructions.clone().count() <= MAX_SPECULATED && instructions.all(is_cheap)
}
