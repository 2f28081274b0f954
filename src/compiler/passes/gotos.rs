//! Turns `goto` into structured control flow, and keeps the structure that the source has.
//!
//! Blocks are handled from the outside in. Each deals with the gotos whose targets are within it, in three steps:
//!
//! 1. A goto *into* a region is diverted to just before the region, and notes its real target in the variable
//!    `pending`. The region's condition tests `pending` to choose the right block, and that block starts with a goto to
//!    the target, which is now one level nearer.
//! 2. A *backward* goto becomes a `continue` of a new loop, which spans from the target to the goto. Any goto from
//!    outside into that loop (the sign of an irreducible loop) is now a goto into a region, so step 1 repeats.
//! 3. A *forward* goto becomes a `break` from a new scope, which ends at the target.
//!
//! ```text
//! if (c) goto end;        scope { if (c) break;
//! work();             =>          work(); }
//! end:
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::visibility::{Spill, restore_visibility};
use crate::ir::*;

pub fn remove_gotos(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    // A jump can now re-enter a variable's scope from its start, which must not end the variable's life.
    body.visit_blocks_mut(&mut |block| block.instructions.retain(|instruction| instruction.op != Op::Declare));
    let pending = Spill::new(function, Type::I32, "pending_goto");
    let mut remover = Remover { builder: Builder::new(function, Type::I32), pending };
    let start = remover.set_pending(None);
    body.instructions.splice(0..0, start);
    remover.block(&mut body);
    function.body = body;
    restore_visibility(function);
}

struct Remover<'a> {
    builder: Builder<'a>,
    /// While a goto is on its way into a region, the [`code`] of its target. Otherwise 0.
    pending: Spill,
}

fn target_of(instruction: &Instruction) -> Option<Label> {
    match instruction.op {
        Op::Target(label) => Some(label),
        _ => None,
    }
}

/// The number that stands for a target in `pending`.
fn code(target: Option<Label>) -> u64 {
    target.map_or(0, |label| u64::from(label.0) + 1)
}

/// The targets of the gotos within the instruction at `position`. The position past the last instruction is the block's
/// exit.
fn gotos_at(block: &Block, position: usize) -> Vec<Label> {
    let mut targets = Vec::new();
    let mut note = |block: &Block| {
        if let Jump::Goto(target) = block.exit.jump {
            targets.push(target);
        }
    };
    match block.instructions.get(position) {
        Some(instruction) => instruction.blocks.iter().for_each(|inner| inner.visit_blocks(&mut note)),
        None => note(block),
    }
    targets
}

impl Remover<'_> {
    fn block(&mut self, block: &mut Block) {
        if block.any(&|instruction| target_of(instruction).is_some()) {
            self.divert_inward_gotos(block);
            while self.make_loop(block) {
                self.divert_inward_gotos(block);
            }
            let inner_blocks = block.instructions.iter_mut().flat_map(|instruction| &mut instruction.blocks);
            inner_blocks.for_each(|inner| self.block(inner));
            self.make_scopes(block);
        }
    }

    fn set_pending(&mut self, target: Option<Label>) -> Vec<Instruction> {
        let value = self.builder.constant(Type::I32, code(target));
        self.pending.store(&mut self.builder, value);
        self.builder.take_instructions()
    }

    fn is_pending(&mut self, target: Label) -> Value {
        let (pending, code) =
            (self.pending.load(&mut self.builder), self.builder.constant(Type::I32, code(Some(target))));
        self.builder.compare(Comparison::Eq, pending, code)
    }

    /// Step 1.
    fn divert_inward_gotos(&mut self, block: &mut Block) {
        // For each target within one of the block's regions: the position of that region, and which of its blocks has
        // the target.
        let mut homes = FxHashMap::default();
        for (position, instruction) in block.instructions.iter().enumerate() {
            for (arm, inner) in instruction.blocks.iter().enumerate() {
                inner.visit(&mut |nested| homes.extend(target_of(nested).map(|target| (target, (position, arm)))));
            }
        }
        // By the position of each region that a goto enters: a new target just before the region, and the real targets,
        // each with its block.
        let mut entries = std::collections::BTreeMap::<usize, (Label, Vec<(Label, usize)>)>::new();
        // `from` is the home of the goto itself. A goto whose target has the same home is left to that inner block.
        let mut divert = |jumping: &mut Block, from: Option<(usize, usize)>| {
            let Jump::Goto(target) = jumping.exit.jump else { return };
            let Some(&(position, arm)) = homes.get(&target).filter(|&&home| Some(home) != from) else { return };
            let (entry, targets) =
                entries.entry(position).or_insert_with(|| (self.builder.function.new_label(), Vec::new()));
            if !targets.contains(&(target, arm)) {
                targets.push((target, arm));
            }
            jumping.instructions.extend(self.set_pending(Some(target)));
            jumping.exit.jump = Jump::Goto(*entry);
        };
        for (position, instruction) in block.instructions.iter_mut().enumerate() {
            for (arm, inner) in instruction.blocks.iter_mut().enumerate() {
                inner.visit_blocks_mut(&mut |jumping| divert(jumping, Some((position, arm))));
            }
        }
        divert(block, None);
        for (position, (entry, targets)) in entries.into_iter().rev() {
            let steering = self.steer(&mut block.instructions[position], entry, &targets);
            block.instructions.splice(position..position, steering);
        }
    }

    /// Makes a region lead to whichever of `targets` is pending. Returns the instructions to put before the region.
    fn steer(&mut self, region: &mut Instruction, entry: Label, targets: &[(Label, usize)]) -> Vec<Instruction> {
        self.builder.span = region.span;
        for &(target, arm) in targets {
            let (is_pending, none) = (self.is_pending(target), self.builder.constant(Type::I32, 0));
            let pending = self.pending;
            self.builder.if_then(is_pending, |builder| {
                pending.store(builder, none);
                builder.exit(Jump::Goto(target), &[]);
            });
            region.blocks[arm].instructions.splice(0..0, self.builder.take_instructions());
        }
        self.builder.emit(Op::Target(entry), &[], &[]);
        for &(target, arm) in targets {
            let choosing = match &region.op {
                Op::If(_) => u64::from(arm == 0),
                Op::Switch { cases, .. } => selector_for(cases, arm),
                _ => continue,
            };
            let choosing = self.builder.constant(self.builder.ty(region.operands[0]), choosing);
            let is_pending = self.is_pending(target);
            region.operands[0] = self.builder.select(is_pending, choosing, region.operands[0]);
        }
        self.builder.take_instructions()
    }

    /// Step 2, for the first backward goto. The loop grows to cover any other backward goto whose target it contains.
    /// Returns whether there was such a goto.
    fn make_loop(&mut self, block: &mut Block) -> bool {
        let mut last_goto = FxHashMap::default();
        for position in 0..=block.instructions.len() {
            last_goto.extend(gotos_at(block, position).into_iter().map(|target| (target, position)));
        }
        let backward = |(position, instruction): (usize, &Instruction)| {
            let target = target_of(instruction)?;
            last_goto.get(&target).filter(|&&last| last > position).map(|&last| (target, position, last))
        };
        let mut ranges = block.instructions.iter().enumerate().filter_map(backward);
        let Some((target, start, first_end)) = ranges.next() else { return false };
        let end = ranges.fold(first_end, |end, (_, position, last)| if position < end { end.max(last) } else { end });

        let label = self.builder.function.new_label();
        let mut body = if end == block.instructions.len() {
            Block::new(block.instructions.split_off(start + 1), std::mem::take(&mut block.exit))
        } else {
            Block::new(block.instructions.drain(start + 1..=end).collect(), Exit::new(Jump::Break(label), &[]))
        };
        body.redirect(Jump::Goto(target), Jump::Continue(label));
        let (op, span) = (Op::Loop { label, unroll: UnrollHint::None }, block.instructions[start].span);
        block.instructions.insert(start + 1, Instruction::region(op, &[], &[], vec![body], span));
        true
    }

    /// Step 3, which also removes the targets.
    fn make_scopes(&mut self, block: &mut Block) {
        let mut done: Vec<Instruction> = Vec::new();
        // For each instruction in `done`, the targets of the gotos within it.
        let mut waiting: Vec<FxHashSet<Label>> = Vec::new();
        let gotos: Vec<_> = (0..block.instructions.len()).map(|position| gotos_at(block, position)).collect();
        for (instruction, gotos) in std::mem::take(&mut block.instructions).into_iter().zip(gotos) {
            let Some(target) = target_of(&instruction) else {
                done.push(instruction);
                waiting.push(gotos.into_iter().collect());
                continue;
            };
            if let Some(start) = waiting.iter().position(|gotos| gotos.contains(&target)) {
                let mut body = Block::new(done.split_off(start), Exit::new(Jump::Break(target), &[]));
                body.redirect(Jump::Goto(target), Jump::Break(target));
                done.push(Instruction::region(Op::Scope(target), &[], &[], vec![body], instruction.span));
                let merged = waiting.drain(start..).flatten().collect();
                waiting.push(merged);
            }
        }
        block.instructions = done;
    }
}

/// A value that sends a switch to `arm`.
fn selector_for(cases: &[Vec<u64>], arm: usize) -> u64 {
    let listed = cases.get(arm).and_then(|values| values.first().copied());
    listed.or_else(|| (0..).find(|value| cases.iter().all(|values| !values.contains(value)))).unwrap_or(0)
}
