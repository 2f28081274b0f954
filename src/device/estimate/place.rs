//! Code motion between blocks: what a loop does not change leaves it, what only one branch needs moves into it, and
//! what nothing needs goes.

use super::code::{Code, Kind, Node};
use clscope_base::sort::sort;
use clscope_compiler::ir::AddressSpace;

/// A node stands just before the node that was at `anchor`.
#[derive(Clone, Copy)]
struct Place {
    block: u32,
    anchor: u32,
}

pub fn place(code: &mut Code) {
    let mut places = hoist(code);
    sink(code, &mut places);
    let mut order: Vec<(u32, bool, u32, u32)> = (0..)
        .zip(&places)
        .filter_map(|(index, place)| place.map(|Place { block, anchor }| (anchor, anchor == index, index, block)))
        .collect();
    sort(&mut order);
    for block in &mut code.blocks {
        let moved = |old: u32| order.partition_point(|&(anchor, ..)| anchor < old) as u32;
        (block.start, block.end) = (moved(block.start), moved(block.end));
    }
    code.nodes = order.iter().map(|&(.., index, block)| Node { block, ..code.nodes[index as usize].clone() }).collect();
}

fn hoist(code: &Code) -> Vec<Option<Place>> {
    let writes_before = count_writes(code);
    // By register, the index past the node that defines it, wherever that now is.
    let mut ready = vec![0; code.registers.len()];
    let place = |(index, node): (u32, &Node)| {
        let mut place = Place { block: node.block, anchor: index };
        let earliest = node.inputs.iter().map(|&input| ready[input as usize]).max().unwrap_or(0);
        for (_, block) in code.enclosing(node.block).take_while(|(_, block)| block.start > earliest) {
            let is_unwritten = || writes_before[block.start as usize] == writes_before[block.end as usize];
            match node.kind {
                Kind::Pure | Kind::Address if !node.splits => {}
                Kind::Load(AddressSpace::Constant) if !block.diverges => {}
                Kind::Load(_) if is_unwritten() && !block.diverges => {}
                _ => break,
            }
            if block.repeats {
                place = Place { block: block.parent, anchor: block.start - 1 };
            }
        }
        node.outputs
            .iter()
            .for_each(|&output| ready[output as usize] = place.anchor + u32::from(place.anchor == index));
        Some(place)
    };
    (0..).zip(&code.nodes).map(place).collect()
}

/// By index, how many nodes before it may write memory.
fn count_writes(code: &Code) -> Vec<u32> {
    let writes = code.nodes.iter().scan(0, |count, node| {
        *count += u32::from(matches!(node.kind, Kind::Store(_) | Kind::Fence));
        Some(*count)
    });
    std::iter::once(0).chain(writes).collect()
}

/// Walks backwards, so that a node's users have their places before it gets its own.
fn sink(code: &Code, places: &mut [Option<Place>]) {
    let writes_before = count_writes(code);
    // By register, the first place that uses it and the anchor of the last.
    let mut uses: Vec<Option<(Place, u32)>> = vec![None; code.registers.len()];
    let merge = |a: (Place, u32), b: (Place, u32)| (if a.0.anchor <= b.0.anchor { a.0 } else { b.0 }, a.1.max(b.1));
    for (index, node) in code.nodes.iter().enumerate().rev() {
        if let (Kind::Pure | Kind::Address | Kind::Load(_), Some(own)) = (node.kind, places[index]) {
            places[index] =
                node.outputs.iter().filter_map(|&output| uses[output as usize]).reduce(merge).map(|(first, last)| {
                    let mut place = own;
                    for (index, block) in code.enclosing(first.block).take_while(|&(index, _)| index > own.block) {
                        let is_safe =
                            matches!(node.kind, Kind::Pure | Kind::Address | Kind::Load(AddressSpace::Constant))
                                || writes_before[own.anchor as usize] == writes_before[block.start as usize];
                        if block.repeats {
                            place = own;
                        } else if last < block.end && place.block == own.block && is_safe {
                            place = Place { block: index, anchor: block.start };
                        }
                    }
                    place
                });
        }
        let Some(place) = places[index] else { continue };
        for &input in &node.inputs {
            let known = &mut uses[input as usize];
            *known = Some(known.map_or((place, place.anchor), |known| merge((place, place.anchor), known)));
        }
    }
}
