//! Moves deeply nested regions into functions of their own, since WGSL limits how deep statements nest.
//!
//! All memory is at module scope by now, so such a function needs only the values that the region uses. The region may
//! have several exits, such as a `break` and a `return`. The function returns the number of the exit that was taken and
//! the values of all exits, and the caller then makes that jump.

use rustc_hash::FxHashSet;

use super::MAX_PARAMETERS;
use super::words::Words;
use crate::ir::*;

/// The deepest nesting of regions in one function. A region costs at most 5 of Tint's 127 levels.
const MAX_DEPTH: usize = 22;

pub fn outline_deep_regions(module: &mut Module) {
    let mut index = 0;
    while index < module.functions.len() {
        if module.functions[index].body.depth() > MAX_DEPTH {
            let mut function = std::mem::take(&mut module.functions[index]);
            let mut body = std::mem::take(&mut function.body);
            Outliner { module, caller: &mut function }.block(&mut body, 0);
            function.body = body;
            module.functions[index] = function;
        }
        index += 1;
    }
}

struct Outliner<'a> {
    module: &'a mut Module,
    caller: &'a mut Function,
}

impl Outliner<'_> {
    fn block(&mut self, block: &mut Block, depth: usize) {
        for mut instruction in std::mem::take(&mut block.instructions) {
            let is_movable =
                |region: &Instruction| !region.blocks.is_empty() && !region.any(&|it| it.op.synchronizes());
            let inputs = (depth >= MAX_DEPTH && is_movable(&instruction)).then(|| self.inputs(&instruction));
            match inputs.filter(|inputs| inputs.len() <= MAX_PARAMETERS) {
                Some(inputs) => block.instructions.extend(self.call(instruction, inputs)),
                None => {
                    instruction.blocks.iter_mut().for_each(|inner| self.block(inner, depth + 1));
                    block.instructions.push(instruction);
                }
            }
        }
    }

    /// The values that a region needs from outside.
    fn inputs(&self, region: &Instruction) -> Values {
        let (mut inputs, mut seen) = (Values::new(), FxHashSet::<Value>::default());
        for block in &region.blocks {
            block.visit_blocks(&mut |block| {
                seen.extend(block.parameters.iter().chain(block.instructions.iter().flat_map(|it| &it.results)));
            });
        }
        let mut need = |value| {
            if self.caller.definition(value) == Definition::Computed && seen.insert(value) {
                inputs.push(value);
            }
        };
        region.operands.iter().copied().for_each(&mut need);
        region.blocks.iter().for_each(|block| block.visit_uses(&mut need));
        inputs
    }

    /// Makes the region a function, and returns the instructions that replace it.
    fn call(&mut self, region: Instruction, inputs: Values) -> Vec<Instruction> {
        let (span, exits) = (region.span, self.exits(&region));
        let exit_number = self.caller.new_value(Type::I32);
        let results: Values =
            [exit_number].into_iter().chain(exits.iter().flat_map(|exit| exit.values.clone())).collect();

        let mut callee = self.caller.clone();
        callee.name = format!("{}_part", callee.name.trim_end_matches("_part"));
        callee.results = results.iter().map(|&result| callee.ty(result)).collect();
        let mut body = Block::new(vec![region], exits[0].clone());
        body.parameters = inputs.clone();
        body.visit_blocks_mut(&mut |block| {
            let Some(taken) = exits.iter().position(|exit| exit.jump == block.exit.jump) else { return };
            let mut values = Values::from_slice(&[callee.constant(Type::I32, taken as u64)]);
            for (number, exit) in exits.iter().enumerate() {
                if number == taken {
                    values.append(&mut block.exit.values);
                } else {
                    values.extend(exit.values.iter().map(|&value| callee.undefined(callee.ty(value))));
                }
            }
            block.exit = Exit { jump: Jump::Return, values };
        });
        callee.body = body;

        let call = Instruction::new(Op::Call(self.module.add_function(callee)), &inputs, &results, span);
        let mut builder = Builder::new(self.caller, Type::I32);
        builder.span = span;
        builder.push(call);
        for (number, exit) in (0..).zip(&exits).skip(1) {
            let number = builder.word(number);
            let is_taken = builder.compare(Comparison::Eq, exit_number, number);
            builder.if_then(is_taken, |builder| builder.exit(exit.jump, &exit.values));
        }
        builder.take_instructions()
    }

    /// Each exit from the region, with new values in which the caller receives what it passes. The first stands for
    /// reaching the region's end, and has a label that no other jump uses.
    fn exits(&mut self, region: &Instruction) -> Vec<Exit> {
        let mut exits = vec![Exit::new(Jump::Break(self.caller.new_label()), &region.results)];
        let mut inner_labels: FxHashSet<Label> = region.op.label().into_iter().collect();
        for block in &region.blocks {
            block.visit_blocks(&mut |Block { instructions, exit, .. }| {
                inner_labels.extend(instructions.iter().filter_map(|instruction| instruction.op.label()));
                let leaves =
                    exit.jump.region().map_or(exit.jump == Jump::Return, |label| !inner_labels.contains(&label));
                if leaves && exits.iter().all(|known| known.jump != exit.jump) {
                    let values =
                        exit.values.iter().map(|&value| self.caller.new_value(self.caller.ty(value))).collect();
                    exits.push(Exit { jump: exit.jump, values });
                }
            });
        }
        exits
    }
}
