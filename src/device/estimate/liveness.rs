//! Counts the registers that are live at each node, with the nodes in their present order.

use std::ops::Range;

use super::code::{Class, Code, Kind, WORD};
use super::tally::{Tally, Term};

/// A loop carries no more addresses than this; it computes the others from them.
const MAX_CARRIED_ADDRESS_WIDTH: u32 = 16 * WORD;

/// For each register, the range of nodes after which it is live. Both arms of a branch are taken to run, one after the
/// other, as they do in a wave.
pub fn intervals(code: &Code) -> Vec<Range<usize>> {
    let mut intervals = vec![0..0; code.registers.len()];
    for (index, node) in code.nodes.iter().enumerate() {
        for &input in &node.inputs {
            let live = &mut intervals[input as usize];
            if live.end <= index {
                // A loop needs what comes from outside it in every iteration.
                let around = code.enclosing(node.block).take_while(|(_, block)| block.start as usize > live.start + 1);
                let outermost = around.filter(|(_, block)| block.repeats).last();
                live.end = outermost.map_or(index, |(_, block)| block.end as usize);
            }
        }
        node.outputs.iter().for_each(|&output| intervals[output as usize] = index..index);
    }
    intervals
}

pub fn count(code: &Code, intervals: &[Range<usize>], tally: &mut Tally) {
    for (storage, live) in code.registers.iter().zip(intervals) {
        let term = match storage.class {
            Class::Varying => Term::Varying,
            Class::Uniform => Term::Uniform,
            Class::Scalar => Term::Scalar,
            Class::Argument => Term::Argument,
            Class::Mask => Term::Mask,
        };
        tally.add(term, live.clone(), storage.width);
    }
    let mut addresses = vec![0; code.blocks.len()];
    for (index, node) in code.nodes.iter().enumerate() {
        let produced = code.vector_width(&node.outputs);
        tally.add(Term::Working, index..index + 1, node.working.saturating_sub(produced));
        if node.kind == Kind::Address
            && let Some((innermost, _)) = code.enclosing(node.block).find(|(_, block)| block.repeats)
        {
            addresses[innermost as usize] += produced;
        }
    }
    for (block, addresses) in code.blocks.iter().zip(addresses) {
        tally.add(Term::Mask, block.nodes(), if block.diverges { WORD } else { 0 });
        tally.add(Term::Merging, block.nodes(), block.merging);
        tally.add(Term::Walking, block.nodes(), addresses.min(MAX_CARRIED_ADDRESS_WIDTH));
    }
}
