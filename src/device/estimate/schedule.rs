//! Reorders each basic block as LLVM's scheduler for AMD GPUs does, which is where a tuned kernel's registers go.
//!
//! The scheduler places nodes from the bottom up. It takes one that would not stall, so a load rises until its latency
//! is hidden, and its result is live all that way. At the register limit it takes what frees registers instead. A block
//! keeps its old order if the new one would cost a wave.

use std::cmp::Reverse;
use std::ops::Range;

use super::code::{Class, Code, Kind, Node, Registers, WORD};
use super::liveness;
use clscope_compiler::ir::AddressSpace;

/// How many ready nodes are compared for each choice.
const CANDIDATES: usize = 32;
/// LLVM keeps this many registers clear of its limit.
pub const MARGIN: u64 = 3;

pub struct Scheduler<'a> {
    code: &'a Code,
    intervals: Vec<Range<usize>>,
    /// By register, the width that counts against the limit.
    widths: Vec<i32>,
    /// By node, the width that is live after it in the old order.
    live: Vec<i32>,
    /// By node, the earlier accesses that it must not overtake though it takes no output of theirs.
    accesses_before: Vec<Registers>,
}

/// What the scheduler knows of a node in the current block.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// The nodes that must follow it, and are not placed yet.
    waiting: u32,
    /// The longest chain of latencies that leads to it.
    depth: u32,
    /// The cycle, counted from the block's end, from which it would not stall its users.
    ready_at: u32,
}

/// For each store and fence, the loads and stores that no nearer one follows.
fn accesses_before(nodes: &[Node], memories: usize) -> Vec<Registers> {
    let mut before = vec![Registers::new(); nodes.len()];
    let (mut next_store, mut next_fence) = (vec![usize::MAX; memories], usize::MAX);
    for (index, node) in nodes.iter().enumerate().rev() {
        match node.kind {
            Kind::Fence => next_fence = index,
            Kind::Load(AddressSpace::Constant) => {}
            Kind::Load(_) | Kind::Store => {
                if let Some(follower) = before.get_mut(next_store[node.memory].min(next_fence)) {
                    follower.push(index as u32);
                }
                if node.kind == Kind::Store {
                    next_store[node.memory] = index;
                }
            }
            _ => {}
        }
    }
    before
}

impl<'a> Scheduler<'a> {
    /// `has_one_file` says whether scalar values share the vector registers.
    pub fn new(code: &'a Code, memories: usize, has_one_file: bool) -> Self {
        let intervals = liveness::intervals(code, &Vec::from_iter(&code.nodes));
        let counts = |class: Class| class.is_vector() || has_one_file && class == Class::Scalar;
        let widths: Vec<i32> =
            code.registers.iter().map(|it| if counts(it.class) { it.width as i32 } else { 0 }).collect();
        let mut live = vec![0; code.nodes.len() + 1];
        for (interval, width) in intervals.iter().zip(&widths) {
            live[interval.start] += width;
            live[interval.end] -= width;
        }
        (1..live.len()).for_each(|index| live[index] += live[index - 1]);
        Self { code, intervals, widths, live, accesses_before: accesses_before(&code.nodes, memories) }
    }

    /// The new order, and the most registers that it has live. `allowance` gives the most registers that cost no more
    /// occupancy than a count does.
    pub fn run(&self, limit: u64, allowance: &dyn Fn(u64) -> u64) -> (Vec<&'a Node>, u64) {
        let (nodes, registers) = (&self.code.nodes, |width: i32| u64::from((width as u32).div_ceil(WORD)));
        let (mut order, mut peak, mut start) = (Vec::from_iter(nodes), 0, 0);
        let mut used_in = vec![usize::MAX; self.widths.len()];
        for end in (0..nodes.len()).filter(|&index| nodes[index].ends_basic_block()) {
            let width_at = |index: usize| self.live[index] + self.code.working_width(&nodes[index]) as i32;
            let old_peak = registers((start.max(1) - 1..=end).map(width_at).fold(0, i32::max));
            let (upwards, new_peak) =
                self.block(start..end, (limit.saturating_sub(MARGIN) as u32 * WORD) as i32, &mut used_in);
            let new_peak = registers(new_peak.max(width_at(end)));
            if new_peak > limit && allowance(new_peak) > allowance(old_peak) {
                peak = peak.max(old_peak);
            } else {
                order[start..end].iter_mut().rev().zip(upwards).for_each(|(place, index)| *place = &nodes[index]);
                peak = peak.max(new_peak);
            }
            start = end + 1;
        }
        (order, peak)
    }

    /// Visits each node from `start` on that must come before the node `index`, with the cycles between the two.
    fn predecessors(&self, index: usize, start: usize, visit: &mut dyn FnMut(usize, u32)) {
        let givers = self.code.nodes[index].inputs.iter().map(|&input| self.intervals[input as usize].start);
        givers.filter(|giver| (start..index).contains(giver)).for_each(|it| visit(it, self.code.nodes[it].latency));
        self.accesses_before[index].iter().filter(|&&it| it as usize >= start).for_each(|&it| visit(it as usize, 0));
    }

    /// A basic block's nodes from the bottom up, and its greatest live width. `used_in` has, by register, the end of the
    /// last block in which a placed node uses it.
    fn block(&self, Range { start, end }: Range<usize>, limit: i32, used_in: &mut [usize]) -> (Vec<usize>, i32) {
        let (nodes, mut entries) = (&self.code.nodes, vec![Entry::default(); end - start]);
        let (mut cycles_left, mut critical_path) = (0, 0);
        for index in start..end {
            self.predecessors(index, start, &mut |earlier, latency| {
                entries[earlier - start].waiting += 1;
                entries[index - start].depth =
                    entries[index - start].depth.max(entries[earlier - start].depth + latency);
            });
            cycles_left += nodes[index].cycles;
            critical_path = critical_path.max(entries[index - start].depth + nodes[index].latency);
        }

        let mut ready: Vec<usize> = (start..end).filter(|index| entries[index - start].waiting == 0).collect();
        let (mut upwards, mut cycle, mut width) = (Vec::new(), 0, self.live[end.max(1) - 1]);
        let mut peak = width;
        while !ready.is_empty() {
            let candidates = ready.len().saturating_sub(CANDIDATES)..ready.len();
            let deepest = ready[candidates.clone()].iter().map(|index| entries[index - start].depth).fold(0, u32::max);
            // Once latency and not the number of instructions bounds the block, the longest chain goes first.
            let is_latency_bound = cycles_left <= deepest && cycle + deepest > critical_path;
            let rank = |&position: &usize| {
                let Entry { depth, ready_at, .. } = entries[ready[position] - start];
                match width + self.growth(&nodes[ready[position]], end, used_in) - limit {
                    excess @ 1.. => (excess, 0, Reverse(0)),
                    _ => (0, ready_at.saturating_sub(cycle), Reverse(if is_latency_bound { depth } else { 0 })),
                }
            };
            let index = ready.remove(candidates.rev().min_by_key(rank).unwrap_or_default());
            let node = &nodes[index];
            peak = peak.max(width + self.code.working_width(node) as i32);
            width += self.growth(node, end, used_in);
            peak = peak.max(width);
            node.inputs.iter().for_each(|&input| used_in[input as usize] = end);
            (cycle, cycles_left) =
                (cycle.max(entries[index - start].ready_at) + node.cycles, cycles_left - node.cycles);
            upwards.push(index);
            self.predecessors(index, start, &mut |earlier, latency| {
                let entry = &mut entries[earlier - start];
                (entry.ready_at, entry.waiting) = (entry.ready_at.max(cycle - 1 + latency), entry.waiting - 1);
                if entry.waiting == 0 {
                    ready.insert(ready.partition_point(|&other| other < earlier), earlier);
                }
            });
        }
        (upwards, peak)
    }

    /// How much wider the live registers are above `node` than below it, if it is placed next.
    fn growth(&self, node: &Node, end: usize, used_in: &[usize]) -> i32 {
        let is_live = |register: u32| used_in[register as usize] == end || self.intervals[register as usize].end >= end;
        let width = |register: &u32| self.widths[*register as usize];
        let born: i32 = node.inputs.iter().filter(|&&input| !is_live(input)).map(width).sum();
        born - node.outputs.iter().filter(|&&output| is_live(output)).map(width).sum::<i32>()
    }
}
