//! No back end has a stack, so a recursive function gets a copy for each level. A call past the last fails the launch.

use rustc_hash::FxHashMap;

use super::intrinsics::fail;
use crate::analysis::call_order;
use crate::ir::*;

/// There are as many levels as keep each function within the bounds below, once its calls are inlined.
const LEVELS: std::ops::RangeInclusive<u32> = 2..=32;
const MAX_SIZE: usize = 50_000;
const MAX_DEPTH: usize = 200;

/// A call, and whether it closes a cycle and so leads to the next level.
type Call = (FunctionId, bool);

pub fn unroll(module: &mut Module) {
    let order = call_order(module, module.kernels.iter().map(|kernel| kernel.function));
    if order.recursion.is_none() {
        return;
    }
    let mut calls = vec![None::<Vec<Call>>; module.functions.len()];
    let mut is_copied = vec![false; module.functions.len()];
    for &id in &order.functions {
        let mut own = Vec::new();
        module.function(id).body.visit(&mut |instruction| {
            if let Op::Call(callee) = instruction.op {
                own.push((callee, calls[callee.index()].is_none()));
            }
        });
        is_copied[id.index()] = own.iter().any(|&(callee, descends)| descends || is_copied[callee.index()]);
        calls[id.index()] = Some(own);
    }
    let calls: Vec<_> = calls.into_iter().map(Option::unwrap_or_default).collect();
    let levels = levels_that_fit(module, &order.functions, &calls);

    let (originals, mut copies) = (module.functions.clone(), FxHashMap::default());
    let mut pending: Vec<_> = order.functions.iter().map(|&id| (id, id, 0)).collect();
    while let Some((copy, original, level)) = pending.pop() {
        let mut body = std::mem::take(&mut module.functions[copy.index()].body);
        body.visit_blocks_mut(&mut |block| {
            for instruction in &mut block.instructions {
                let Op::Call(callee) = &mut instruction.op else { continue };
                let level = level + u32::from(calls[original.index()].contains(&(*callee, true)));
                if level > 0 && is_copied[callee.index()] {
                    *callee = *copies.entry((*callee, level)).or_insert_with(|| {
                        let function = &originals[callee.index()];
                        if level == levels {
                            return module.add_function(failure(function, levels, module.size_type()));
                        }
                        let copy = module.add_function(function.clone());
                        pending.push((copy, *callee, level));
                        copy
                    });
                }
            }
        });
        module.functions[copy.index()].body = body;
    }
}

/// `order` has each function after those that it calls at its own level.
fn levels_that_fit(module: &Module, order: &[FunctionId], calls: &[Vec<Call>]) -> u32 {
    // Each function's size and depth, with the levels so far.
    let mut measures = vec![(0usize, 0usize); calls.len()];
    for levels in 1..=*LEVELS.end() {
        // The callee of a call that descends comes later in the order, so it still has one level fewer.
        for &id in order {
            let (body, callees) =
                (&module.function(id).body, calls[id.index()].iter().map(|it| measures[it.0.index()]));
            let (size, depth) = callees.fold((0usize, 0), |all, one| (all.0.saturating_add(one.0), all.1.max(one.1)));
            measures[id.index()] = (size.saturating_add(body.size()), depth + body.depth() + 1);
        }
        if levels > *LEVELS.start() && measures.iter().any(|&(size, depth)| size > MAX_SIZE || depth > MAX_DEPTH) {
            return levels - 1;
        }
    }
    *LEVELS.end()
}

fn failure(like: &Function, levels: u32, size_type: Type) -> Function {
    let parameters: Vec<_> = like.body.parameters.iter().map(|&parameter| like.ty(parameter)).collect();
    let mut function = Function::new(&like.name, &parameters, &like.results, like.span);
    let mut builder = Builder::new(&mut function, size_type);
    fail(&mut builder, &format!("this recursion passes clscope's limit of {levels} levels"));
    builder.finish();
    function
}
