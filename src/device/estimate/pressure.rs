//! Liveness: how many registers of each class hold something at each node.

use super::code::{CLASS_COUNT, Code, Kind, Overlap};
use crate::compiler::ir::AddressSpace;

/// What is live at one node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    /// By [`Class`].
    pub live: [u32; CLASS_COUNT],
    pub working: u32,
    /// The further vector registers if each load were issued as early as it can be.
    pub early: [u32; 2],
    pub overlap: [u32; 2],
    pub saved_masks: u32,
    pub looped: bool,
    pub run: u32,
}

/// By register, the first and the last node that it is live after and before.
fn intervals(code: &Code) -> Vec<Option<(usize, usize)>> {
    let mut intervals: Vec<Option<(usize, usize)>> = vec![None; code.registers.len()];
    for (index, node) in code.nodes.iter().enumerate() {
        for &input in &node.inputs {
            let Some((first, last)) = &mut intervals[input as usize] else { continue };
            if *last <= index {
                // A loop needs what comes from outside it in every iteration.
                let around = code.enclosing(node.block).take_while(|(_, block)| block.start as usize > *first + 1);
                let outermost = around.filter(|(_, block)| block.repeats).last();
                *last = outermost.map_or(index, |(_, block)| block.end as usize);
            }
        }
        node.outputs.iter().for_each(|&output| intervals[output as usize] = Some((index, index)));
    }
    intervals
}

pub fn points(code: &Code) -> Vec<Point> {
    let count = code.nodes.len();
    let mut changes = vec![[0i32; CLASS_COUNT]; count + 2];
    let intervals = intervals(code);
    for (storage, interval) in code.registers.iter().zip(&intervals) {
        if let Some((first, last)) = *interval {
            changes[first][storage.class as usize] += storage.width as i32;
            changes[last][storage.class as usize] -= storage.width as i32;
        }
    }
    let mut live = [0u32; CLASS_COUNT];
    let mut points = Vec::with_capacity(count);
    for (node, change) in code.nodes.iter().zip(changes) {
        live = std::array::from_fn(|class| live[class].wrapping_add_signed(change[class]));
        let working = node.working.saturating_sub(code.vector_width(&node.outputs));
        points.push(Point { live, working, ..Point::default() });
    }
    for block in &code.blocks {
        for point in &mut points[block.start as usize..block.end as usize] {
            point.saved_masks += u32::from(block.diverges);
            point.looped |= block.repeats;
        }
        if block.overlap != Overlap::None {
            let nodes = &code.nodes[block.start as usize..block.end as usize];
            let loaded: u32 = nodes
                .iter()
                .filter(|it| matches!(it.kind, Kind::Load(_)))
                .map(|it| code.vector_width(&it.outputs))
                .sum();
            for point in &mut points[block.start as usize..block.end as usize] {
                point.overlap[usize::from(block.overlap == Overlap::Counted)] = loaded;
                point.run = nodes.len() as u32;
            }
        }
    }
    add_early_loads(code, &intervals, &mut points);
    points
}

fn add_early_loads(code: &Code, intervals: &[Option<(usize, usize)>], points: &mut [Point]) {
    let mut changes = vec![[0i32; 2]; points.len() + 1];
    // The first node that a load from each space, and a use of each register, may come after.
    let (mut local, mut global, mut start) = (0, 0, 0);
    let mut ready = vec![0; code.registers.len()];
    for (index, node) in code.nodes.iter().enumerate() {
        let inputs_ready = node.inputs.iter().map(|&input| ready[input as usize]).max().unwrap_or(0).max(start);
        let mut outputs_ready = index;
        match node.kind {
            Kind::Branch => start = index,
            _ if node.splits => start = index,
            Kind::Fence => (local, global) = (index, index),
            Kind::Store(AddressSpace::Local) => local = index,
            Kind::Store(AddressSpace::Private) => {}
            Kind::Store(_) => global = index,
            Kind::Pure => outputs_ready = inputs_ready,
            Kind::Load(space) => {
                let earliest = inputs_ready.max(match space {
                    AddressSpace::Local => local,
                    AddressSpace::Constant => 0,
                    _ => global,
                });
                let used =
                    node.outputs.iter().filter(|&&it| intervals[it as usize].is_some_and(|(first, last)| first < last));
                let width: u32 = used.map(|it| code.vector_width(std::slice::from_ref(it))).sum();
                let which = usize::from(space == AddressSpace::Local);
                changes[earliest][which] += width as i32;
                changes[index][which] -= width as i32;
            }
        }
        node.outputs.iter().for_each(|&output| ready[output as usize] = outputs_ready);
    }
    let mut early = [0u32; 2];
    for (point, change) in points.iter_mut().zip(changes) {
        early = std::array::from_fn(|which| early[which].wrapping_add_signed(change[which]));
        point.early = early;
    }
}

impl Point {
    pub fn row(&self) -> Vec<u32> {
        [&self.live[..], &[self.working], &self.early, &self.overlap, &[self.saved_masks, self.looped.into(), self.run]]
            .concat()
    }
}
