//! Shuffles and votes, straight between the quads' frames. They serve while each sub-group is active as a whole or not at
//! all, as is usual. No lane then waits for another, or reads an idle one.

use super::QUAD;
use super::driver::Driver;
use clscope_codegen::wasm::graph::Node;
use clscope_compiler::ir::{Collective, Op, Remark, Scope};

const ALL_LANES: u32 = (1 << QUAD) - 1;

impl Driver {
    /// Returns false, having done nothing, if the interpreter must take the step. A sub-group has `size` lanes.
    pub(super) fn exchange(&mut self, op: &Op, node: &Node, size: usize) -> bool {
        let is_served = match op {
            Op::Collective(Scope::SubGroup, Collective::Shuffle | Collective::Ballot) => true,
            _ => matches!(op, Op::Remark { remark: Remark::Meeting, .. } | Op::Barrier { scope: Scope::SubGroup, .. }),
        };
        if !is_served || !size.is_multiple_of(QUAD) {
            return false;
        }
        let quads = size / QUAD;
        let firsts = (self.quads.start / quads * quads..self.quads.end).step_by(quads);
        let mask = |quad: usize| if quad < self.state.quad_count { self.active_mask(quad) } else { 0 };
        let is_whole = |first: usize| {
            matches!(mask(first), 0 | ALL_LANES) && (first + 1..first + quads).all(|quad| mask(quad) == mask(first))
        };
        if !firsts.clone().all(is_whole) {
            return false;
        }
        let &Op::Collective(_, collective) = op else { return true };
        for first in firsts {
            match collective {
                _ if self.active_mask(first) == 0 => {}
                Collective::Shuffle => self.shuffle(node, first, quads),
                _ => self.ballot(node, first, quads),
            }
        }
        true
    }

    fn shuffle(&mut self, node: &Node, first: usize, quads: usize) {
        let Some([from, indices, to]) = self.state.columns([node.operands[0], node.operands[1], node.results[0]])
        else {
            return;
        };
        let (mut frames, size) = (self.state.frames_from(first), quads * QUAD);
        for lane in 0..size {
            let index = frames.read(indices, lane) as usize;
            let bits = frames.read(from, if index < size { index } else { lane });
            frames.write(to, lane, bits);
        }
    }

    fn ballot(&mut self, node: &Node, first: usize, quads: usize) {
        let Some([conditions]) = self.state.columns([node.operands[0]]) else { return };
        for (word, &result) in node.results.iter().enumerate() {
            let Some([to]) = self.state.columns([result]) else { continue };
            let (mut frames, size) = (self.state.frames_from(first), quads * QUAD);
            let voters = 32 * word..size.min(32 * word + 32);
            let votes = voters.fold(0, |votes, lane| votes | frames.read(conditions, lane) & 1 << (lane % 32));
            (0..size).for_each(|lane| frames.write(to, lane, votes));
        }
    }
}
