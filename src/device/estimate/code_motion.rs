//! Code motion between blocks: hoists the loop invariants that selection has found, sinks what only one branch needs
//! into that branch, and drops dead nodes.

use super::code::{Code, Kind, Node};
use clscope_base::sort::sort;
use clscope_compiler::ir::AddressSpace;

/// A node's new position: in `block`, just before the node that had the index `anchor`.
#[derive(Clone, Copy)]
struct Place {
    block: u32,
    anchor: u32,
}

pub fn move_code(code: &mut Code) {
    let hoisted = |(index, node): (u32, &Node)| match code.blocks[node.leaves as usize] {
        _ if node.leaves == 0 => Some(Place { block: node.block, anchor: index }),
        left => Some(Place { block: left.parent, anchor: left.start - 1 }),
    };
    let mut places: Vec<_> = (0..).zip(&code.nodes).map(hoisted).collect();
    sink(code, &mut places);
    // Sorted, the nodes that have moved to an anchor come before the node that was there, in their old order.
    let mut order = Vec::new();
    for (index, place) in (0_u32..).zip(places) {
        if let Some(Place { block, anchor }) = place {
            let has_stayed = anchor == index;
            order.push((anchor, has_stayed, index, block));
        }
    }
    sort(&mut order);
    for block in &mut code.blocks {
        let moved = |old: u32| order.partition_point(|&(anchor, ..)| anchor < old) as u32;
        (block.start, block.end) = (moved(block.start), moved(block.end));
    }
    code.nodes = order.iter().map(|&(.., index, block)| Node { block, ..code.nodes[index as usize].clone() }).collect();
}

/// For each index, how many of the nodes before it may write memory.
fn count_writes(code: &Code) -> Vec<u32> {
    let writes = code.nodes.iter().scan(0, |count, node| {
        *count += u32::from(matches!(node.kind, Kind::Store | Kind::Fence));
        Some(*count)
    });
    std::iter::once(0).chain(writes).collect()
}

/// The uses of a register: the place of the first, and the anchor of the last.
#[derive(Clone, Copy)]
struct Uses {
    first: Place,
    last_anchor: u32,
}

impl Uses {
    fn merge(self, other: Self) -> Self {
        let first = if self.first.anchor <= other.first.anchor { self.first } else { other.first };
        Self { first, last_anchor: self.last_anchor.max(other.last_anchor) }
    }
}

/// Moves nodes down into branches, and sets the place of an unused one to `None`. It walks backwards, so that a node's
/// users have been placed before the node is.
fn sink(code: &Code, places: &mut [Option<Place>]) {
    let writes_before = count_writes(code);
    let mut uses: Vec<Option<Uses>> = vec![None; code.registers.len()];
    for (index, node) in code.nodes.iter().enumerate().rev() {
        if let (Kind::Pure | Kind::Address | Kind::Load(_), Some(hoisted)) = (node.kind, places[index]) {
            let output_uses = node.outputs.iter().filter_map(|&output| uses[output as usize]).reduce(Uses::merge);
            places[index] = output_uses.map(|uses| lowest_place(code, node, hoisted, uses, &writes_before));
        }
        let Some(place) = places[index] else { continue };
        let this_use = Uses { first: place, last_anchor: place.anchor };
        for &input in &node.inputs {
            let known = &mut uses[input as usize];
            *known = Some(known.map_or(this_use, |known| this_use.merge(known)));
        }
    }
}

/// The start of the innermost block that holds all of a node's uses, as long as that enters no loop and takes no load
/// past a write. Otherwise the node stays at `current`.
fn lowest_place(code: &Code, node: &Node, current: Place, uses: Uses, writes_before: &[u32]) -> Place {
    let mut place = current;
    for (index, block) in code.enclosing(uses.first.block).take_while(|&(index, _)| index > current.block) {
        let is_safe = matches!(node.kind, Kind::Pure | Kind::Address | Kind::Load(AddressSpace::Constant))
            || writes_before[current.anchor as usize] == writes_before[block.start as usize];
        if block.repeats {
            place = current;
        } else if uses.last_anchor < block.end && place.block == current.block && is_safe {
            place = Place { block: index, anchor: block.start };
        }
    }
    place
}
