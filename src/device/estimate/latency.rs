//! The further registers that a scheduler would like, to hide latency: it issues loads early, interleaves independent
//! work and overlaps iterations.

use std::ops::Range;

use super::code::{Code, Kind, WORD};
use super::tally::{Tally, Term};
use clscope_compiler::ir::AddressSpace;

/// How many nodes ahead a store's address may be computed.
const ADDRESS_REACH: usize = 24;
/// How many expansions back a scheduler looks for independent ones, and how many of those it takes.
const INTERLEAVING_REACH: usize = 12;
const MAX_INTERLEAVED: usize = 3;
/// A loop is unrolled in part until it has this many nodes, or this many copies.
const UNROLLED_SIZE: usize = 200;
const MAX_COPIES: usize = 4;
/// More stores than these share a base.
const MAX_EARLY_ADDRESSES: usize = 4;

pub fn count(code: &Code, intervals: &[Range<usize>], tally: &mut Tally) {
    issue_early(code, intervals, tally);
    interleave(code, tally);
    count_parallelism(code, tally);
    for block in code.blocks.iter().filter(|block| block.is_counted) {
        let loads = code.nodes[block.nodes()].iter().filter(|node| matches!(node.kind, Kind::Load(_)));
        let width: u32 = loads.map(|load| code.vector_width(&load.outputs)).sum();
        let copies = (UNROLLED_SIZE / block.nodes().len()).clamp(1, MAX_COPIES);
        tally.add(Term::Unrolled, block.nodes(), width * (copies as u32 - 1));
    }
}

/// Counts the registers of loads and store addresses that are issued early. A load can move up until it meets the start
/// of its basic block, a store that it may depend on, or the load that gives its address.
fn issue_early(code: &Code, intervals: &[Range<usize>], tally: &mut Tally) {
    let (mut start, mut local_store, mut global_store) = (0, 0, 0);
    // By register, the first node after which it can be had.
    let mut ready = vec![0; code.registers.len()];
    let mut early_addresses: Vec<usize> = Vec::new();
    for (index, node) in code.nodes.iter().enumerate() {
        let inputs_ready = node.inputs.iter().map(|&input| ready[input as usize]).fold(start, usize::max);
        let mut outputs_ready = index;
        match node.kind {
            _ if node.ends_basic_block() => start = index,
            Kind::Pure | Kind::Address => outputs_ready = inputs_ready,
            Kind::Load(space) => {
                let (term, last_store) = match space {
                    AddressSpace::Local => (Term::EarlyLocalLoads, local_store),
                    AddressSpace::Constant => (Term::EarlyLoads, start),
                    _ => (Term::EarlyLoads, global_store),
                };
                for &lane in node.outputs.iter().filter(|&&lane| !intervals[lane as usize].is_empty()) {
                    tally.add(term, inputs_ready.max(last_store)..index, code.vector_width(&[lane]));
                }
            }
            Kind::Store(AddressSpace::Private) => {}
            Kind::Store(AddressSpace::Local) => local_store = index,
            Kind::Store(_) => {
                global_store = index;
                if let Some(&address) = node.inputs.first().filter(|&&it| code.vector_width(&[it]) > WORD) {
                    let computed = intervals[address as usize].start;
                    let after =
                        early_addresses.iter().rev().nth(MAX_EARLY_ADDRESSES - 1).map_or(start, |&at| at.max(start));
                    let earliest = ready[address as usize].max(after).max(computed.saturating_sub(ADDRESS_REACH));
                    if early_addresses.last() != Some(&computed) {
                        tally.add(Term::EarlyAddresses, earliest..computed, 2 * WORD);
                        early_addresses.push(computed);
                    }
                }
            }
            Kind::Fence | Kind::Branch => (local_store, global_store) = (index, index),
        }
        node.outputs.iter().for_each(|&output| ready[output as usize] = outputs_ready);
    }
}

/// Counts the registers of expansions that a scheduler would interleave. Two expansions are taken to be independent if
/// equally many others lead up to each.
fn interleave(code: &Code, tally: &mut Tally) {
    let mut depths = vec![0u32; code.registers.len()];
    let mut earlier: Vec<(u32, u32)> = Vec::new();
    for (index, node) in code.nodes.iter().enumerate() {
        let mut depth = node.inputs.iter().map(|&input| depths[input as usize]).max().unwrap_or(0);
        if node.ends_basic_block() {
            earlier.clear();
        } else if node.working > 0 {
            depth += 1;
            let beside = earlier.iter().rev().take(INTERLEAVING_REACH).filter(|(other, _)| *other == depth);
            tally.add(Term::Interleaved, index..index + 1, beside.take(MAX_INTERLEAVED).map(|(_, width)| width).sum());
            earlier.push((depth, node.working));
        }
        node.outputs.iter().for_each(|&output| depths[output as usize] = depth);
    }
}

/// Counts each basic block's instruction-level parallelism: the width of all its results, divided by the length of its
/// longest chain of dependences.
fn count_parallelism(code: &Code, tally: &mut Tally) {
    // By register, the length of the chain that gives it. A basic block's chains start at its `floor`.
    let mut depths = vec![0; code.registers.len()];
    let (mut start, mut floor, mut deepest, mut work) = (0, 0, 0, 0);
    for (index, node) in code.nodes.iter().enumerate() {
        let depth = 1 + node.inputs.iter().map(|&input| depths[input as usize]).fold(floor, u32::max);
        node.outputs.iter().for_each(|&output| depths[output as usize] = depth);
        (deepest, work) = (deepest.max(depth), work + code.vector_width(&node.outputs));
        if node.ends_basic_block() {
            tally.add(Term::Parallel, start..index, work / (deepest - floor));
            (start, floor, work) = (index, deepest, 0);
        }
    }
}
