//! Moves deeply nested regions into functions of their own, since WGSL limits how deep statements nest.
//!
//! All memory is at module scope by now, so such a function needs only the region's values. It returns the number of
//! the way that control left the region, and the values of each way.

use rustc_hash::FxHashSet;

use super::MAX_PARAMETERS;
use super::rewrite::Words;
use crate::ir::*;

/// A region costs at most 5 of Tint's 127 levels.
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
        let (span, ways) = (region.span, self.ways_out(&region));
        let way = self.caller.new_value(Type::I32);
        let results: Values = [way].into_iter().chain(ways.iter().flat_map(|exit| exit.values.clone())).collect();

        let mut callee = self.caller.clone();
        callee.name = format!("{}_part", callee.name.trim_end_matches("_part"));
        callee.results = results.iter().map(|&result| callee.ty(result)).collect();
        let mut body = Block::new(vec![region], ways[0].clone());
        body.parameters = inputs.clone();
        body.visit_blocks_mut(&mut |block| {
            let Some(taken) = ways.iter().position(|exit| exit.jump == block.exit.jump) else { return };
            let mut values = Values::from_slice(&[callee.constant(Type::I32, taken as u64)]);
            for (number, exit) in ways.iter().enumerate() {
                match number == taken {
                    true => values.append(&mut block.exit.values),
                    false => values.extend(exit.values.iter().map(|&value| callee.undefined(callee.ty(value)))),
                }
            }
            block.exit = Exit { jump: Jump::Return, values };
        });
        callee.body = body;

        let call = Instruction::new(Op::Call(self.module.add_function(callee)), &inputs, &results, span);
        let mut builder = Builder::new(self.caller, Type::I32);
        builder.span = span;
        builder.push(call);
        for (number, exit) in (0..).zip(&ways).skip(1) {
            let number = builder.word(number);
            let is_taken = builder.compare(Comparison::Eq, way, number);
            builder.if_then(is_taken, |builder| builder.exit(exit.jump, &exit.values));
        }
        builder.take_instructions()
    }

    /// Each way to leave the region, with values for the caller to receive it in. The first, reaching its end, gets a
    /// jump that nothing else makes.
    fn ways_out(&mut self, region: &Instruction) -> Vec<Exit> {
        let mut ways = vec![Exit::new(Jump::Break(self.caller.new_label()), &region.results)];
        let mut own: FxHashSet<Label> = region.op.label().into_iter().collect();
        for block in &region.blocks {
            block.visit_blocks(&mut |Block { instructions, exit, .. }| {
                own.extend(instructions.iter().filter_map(|instruction| instruction.op.label()));
                let leaves = exit.jump.region().map_or(exit.jump == Jump::Return, |label| !own.contains(&label));
                if leaves && ways.iter().all(|way| way.jump != exit.jump) {
                    let values =
                        exit.values.iter().map(|&value| self.caller.new_value(self.caller.ty(value))).collect();
                    ways.push(Exit { jump: exit.jump, values });
                }
            });
        }
        ways
    }
}
