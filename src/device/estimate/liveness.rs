//! Counts the registers that are live at each node, for one order of the nodes.

use std::ops::Range;

use super::code::{Class, Code, Kind, Node, WORD};
use super::memories::{READ_IMAGES, WRITTEN_IMAGES};
use super::tally::{Point, Tally, Term};

/// For each register, the range of nodes after which it is live. Both arms of a branch are taken to run, one after the
/// other, as they do in a wave.
pub fn intervals(code: &Code, order: &[&Node]) -> Vec<Range<usize>> {
    let mut intervals = vec![0..0; code.registers.len()];
    for (index, node) in order.iter().enumerate() {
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

pub fn points(code: &Code, order: &[&Node]) -> Vec<Point> {
    let mut tally = Tally::new(order.len());
    for (storage, live) in code.registers.iter().zip(intervals(code, order)) {
        let term = match storage.class {
            Class::Varying => Term::Varying,
            Class::Uniform => Term::Uniform,
            Class::Scalar => Term::Scalar,
            Class::Argument => Term::Argument,
            Class::Mask => Term::Mask,
            Class::Unfinished => Term::Unfinished,
            Class::Version => continue,
        };
        tally.add(term, live, storage.width);
    }
    for (index, node) in order.iter().enumerate() {
        tally.add(Term::Working, index..index + 1, code.working_width(node));
        match (node.kind, node.memory) {
            (Kind::Address, _) if code.vector_width(&node.outputs) > WORD => {
                tally.add(Term::Address, index..index + 1, WORD);
            }
            (_, READ_IMAGES) => tally.add(Term::Image, index..index + 1, WORD),
            // Its operands are no longer live after it.
            (_, WRITTEN_IMAGES) => tally.add(Term::Image, index - 1..index, WORD),
            _ => {}
        }
    }
    for block in &code.blocks {
        tally.add(Term::Mask, block.nodes(), if block.diverges { WORD } else { 0 });
        tally.add(Term::Merging, block.nodes(), block.merging);
    }
    tally.points()
}
