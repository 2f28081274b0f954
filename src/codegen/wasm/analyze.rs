//! Finds how each value of a [`Graph`] differs between the lanes of a quad, what each pointer points into, and which
//! values to defer.

use super::graph::{Action, Graph, JoinId, Node, NodeIndex, Root, ValueId};
use super::specialization::Specialization;
use crate::conventions::PRIVATE;
use clscope_compiler::ir::{AddressSpace, BinaryOp, Conversion, Op, Type};

/// Keeps products of strides and factors far from overflow.
pub const MAX_STRIDE: i64 = 1 << 24;
/// In a shorter row, too many quads would reach an edge.
const MIN_ROW_LENGTH: i64 = 16;
/// The most operations behind one deferred value.
const MAX_DEFERRED_SIZE: usize = 12;
/// Of nodes, in all rounds together.
const MAX_VISITS: usize = 2_000_000;

/// `None` if it would take too long.
pub fn analyze(graph: &mut Graph, launch: &Specialization) -> Option<()> {
    let mut is_reached = vec![false; graph.values.len()];
    // What is known only shrinks. It takes a round for each iteration in which divergence passes to another variable.
    let count = graph.nodes.len();
    (0..MAX_VISITS / count)
        .find(|_| (0..count).filter(|&index| visit(graph, index, launch, &mut is_reached)).count() == 0)?;
    for value in 0..graph.values.len() {
        graph.values[value].usual_stride = graph.values[value].stride.or_else(|| usual_stride_of(graph, value));
    }
    defer(graph);
    for index in 0..graph.nodes.len() {
        let Node { action, operands, results, .. } = &graph.nodes[index];
        if !matches!(action, Action::Compute(_)) || !graph.values[results[0]].is_deferred {
            operands.clone().into_iter().for_each(|operand| note_use(graph, operand, index));
        }
    }
    Some(())
}

/// Returns whether anything has changed.
fn visit(graph: &mut Graph, index: NodeIndex, launch: &Specialization, is_reached: &mut [bool]) -> bool {
    let (mut has_changed, mut results) = (false, graph.nodes[index].results.clone());
    if let Action::Leave(join) = graph.nodes[index].action {
        has_changed = !graph.joins[join].is_divergent && diverges(graph, graph.nodes[index].region, join);
        graph.joins[join].is_divergent |= has_changed;
        results = graph.joins[join].values.iter().copied().take(graph.nodes[index].operands.len()).collect();
    }
    for (position, result) in results.into_iter().enumerate() {
        let node = &graph.nodes[index];
        let same_as = |position: usize| &graph.values[node.operands[position]];
        let (stride, root) = match &node.action {
            &Action::Leave(join) if graph.joins[join].blends() => (None, same_as(position).root),
            Action::Copy => (launch.is_single.then_some(0), same_as(0).root),
            Action::Leave(_) | Action::Enter | Action::Repeat(_) => (same_as(position).stride, same_as(position).root),
            Action::Compute(op) => (stride_of(graph, op, node, launch), root_of(graph, op, &node.operands)),
            Action::Access(Op::Load(_) | Op::UniformLoad) => {
                let is_shared = !may_be_private(graph, node.operands[0]) || launch.is_single;
                ((same_as(0).is_uniform() && is_shared).then_some(0), Root::Any)
            }
            _ => (launch.is_single.then_some(0), Root::Any),
        };
        let (value, is_first) = (&mut graph.values[result], !std::mem::replace(&mut is_reached[result], true));
        let (stride, root) = (stride.filter(|_| is_first || stride == value.stride), either(value.root, root));
        has_changed |= (stride, root) != (value.stride, value.root);
        (value.stride, value.root) = (stride, root);
    }
    has_changed
}

/// Whether some lanes of a quad may go from `region` to `join` without the rest.
fn diverges(graph: &Graph, region: usize, join: JoinId) -> bool {
    let is_divergent = |other: JoinId| other != join && graph.joins[other].is_divergent;
    for index in graph.enclosing(region) {
        let (region, is_last) = (&graph.regions[index], index == graph.joins[join].region);
        let has_parted = region.repeat.is_some_and(is_divergent) || !is_last && is_divergent(region.exit);
        if has_parted || region.selector.is_some_and(|selector| !graph.values[selector].is_uniform()) {
            return true;
        }
        if is_last {
            break;
        }
    }
    false
}

fn stride_of(graph: &Graph, op: &Op, node: &Node, launch: &Specialization) -> Option<i64> {
    let (stride, ty) = (|position: usize| graph.values[node.operands[position]].stride, graph.types(node)[1]);
    let found = match *op {
        Op::WorkItem(query, axis) => launch.stride_of(query, axis)?,
        _ if node.operands.iter().all(|&it| graph.values[it].is_uniform()) => 0,
        _ if !matches!(ty, Type::I32 | Type::I64) => return None,
        Op::Convert(Conversion::Truncate) => stride(0)?,
        Op::Binary(BinaryOp::Add) => stride(0)? + stride(1)?,
        Op::Binary(BinaryOp::Sub) => stride(0)? - stride(1)?,
        _ => {
            scaled(graph, op, &node.operands).and_then(|(value, factor)| Some(graph.values[value].stride? * factor))?
        }
    };
    (found.abs() <= MAX_STRIDE).then_some(found)
}

/// A guess, for a vector. Clamping and wrapping an index change it only at the edges, and neighbours mostly share a row.
fn usual_stride_of(graph: &Graph, value: ValueId) -> Option<i64> {
    use BinaryOp::*;
    if let Some(Node { action: Action::Enter, operands, results, .. }) = graph.nodes.get(graph.values[value].defined) {
        // A loop's counter that starts uniform is a vector only because its lanes part.
        let first = &graph.values[operands[results.iter().position(|&result| result == value)?]];
        return first.usual_stride.filter(|_| !first.is_uniform());
    }
    let (op, operands) = graph.definition(value).filter(|_| graph.values[value].ty.is_integer())?;
    let stride = |position: usize| graph.values[operands[position]].usual_stride;
    let is_large = |position: usize, least: i64| {
        graph.values[operands[position]].is_uniform() && graph.constant(operands[position]).is_none_or(|it| it >= least)
    };
    let guess = match *op {
        Op::WorkItem(..) => return None,
        _ if (0..operands.len()).all(|position| stride(position) == Some(0)) => 0,
        Op::Convert(Conversion::Truncate | Conversion::SignExtend | Conversion::ZeroExtend) => stride(0)?,
        Op::Binary(Add) => stride(0)? + stride(1)?,
        Op::Binary(Sub) => stride(0)? - stride(1)?,
        Op::Binary(SMin | SMax | UMin | UMax) => stride(0)?.max(stride(1)?),
        Op::Select => Some(stride(1)?.max(stride(2)?)).filter(|&it| it > 0)?,
        Op::Binary(SRem | URem | And) if is_large(1, MIN_ROW_LENGTH - 1) => stride(0).filter(|it| it.abs() == 1)?,
        Op::Binary(SDiv | UDiv) if is_large(1, MIN_ROW_LENGTH) => stride(0).map(|_| 0)?,
        Op::Binary(LShr | AShr) if is_large(1, MIN_ROW_LENGTH.ilog2().into()) => stride(0).map(|_| 0)?,
        _ => {
            scaled(graph, op, operands).and_then(|(value, factor)| Some(graph.values[value].usual_stride? * factor))?
        }
    };
    (guess.abs() <= MAX_STRIDE).then_some(guess)
}

/// The operation as the lesser of a rising index and a uniform bound, which is how WGSL clamps an index.
pub fn clamped(graph: &Graph, op: &Op, operands: &[ValueId]) -> Option<[ValueId; 2]> {
    let (Op::Binary(BinaryOp::UMin), &[index, bound]) = (op, operands) else { return None };
    let rises = graph.values[index].ty == Type::I32 && graph.values[index].stride > Some(0);
    (rises && graph.values[bound].is_uniform()).then_some([index, bound])
}

/// The operation as a value times a small constant.
pub fn scaled(graph: &Graph, op: &Op, operands: &[ValueId]) -> Option<(ValueId, i64)> {
    let product = match (op, operands) {
        (Op::Binary(BinaryOp::Mul), &[a, b]) => {
            graph.constant(b).map(|it| (a, it)).or(graph.constant(a).map(|it| (b, it)))
        }
        (Op::Binary(BinaryOp::Shl), &[a, b]) => {
            graph.constant(b).filter(|it| (0..31).contains(it)).map(|it| (a, 1 << it))
        }
        _ => None,
    };
    product.filter(|(_, factor)| (-MAX_STRIDE..=MAX_STRIDE).contains(factor))
}

fn root_of(graph: &Graph, op: &Op, operands: &[ValueId]) -> Root {
    match op {
        Op::Offset { .. } | Op::Convert(Conversion::AddressSpace) => graph.values[operands[0]].root,
        Op::Select => either(graph.values[operands[1]].root, graph.values[operands[2]].root),
        _ => Root::Any,
    }
}

fn either(a: Root, b: Root) -> Root {
    match (a, b) {
        (Root::Unreached, other) | (other, Root::Unreached) => other,
        _ if a == b => a,
        _ => Root::Any,
    }
}

pub fn is_private(graph: &Graph, pointer: ValueId) -> bool {
    match graph.values[pointer].root {
        Root::Known(_, store) => store == PRIVATE,
        _ => graph.values[pointer].ty == Type::Pointer(AddressSpace::Private),
    }
}

fn may_be_private(graph: &Graph, pointer: ValueId) -> bool {
    let value = &graph.values[pointer];
    is_private(graph, pointer) || value.root == Root::Any && value.ty == Type::Pointer(AddressSpace::Generic)
}

/// Defers ids, pointers, clamped indices, and the vectors of 64 bits that indices are made of.
fn defer(graph: &mut Graph) {
    let mut sizes = vec![0; graph.values.len()];
    for value in 0..graph.values.len() {
        let Some((op, operands)) = graph.definition(value) else { continue };
        let is_wide_vector = graph.values[value].ty == Type::I64 && graph.values[value].stride.is_none();
        let is_part_of_address = match op {
            Op::WorkItem(..) | Op::Offset { .. } | Op::Convert(Conversion::AddressSpace) => true,
            Op::Convert(Conversion::SignExtend) => is_wide_vector && graph.values[operands[0]].ty == Type::I32,
            Op::Convert(Conversion::ZeroExtend) => is_wide_vector && graph.values[operands[0]].ty != Type::Bool,
            Op::Binary(BinaryOp::Add | BinaryOp::Sub) => is_wide_vector,
            _ => is_wide_vector && scaled(graph, op, operands).is_some() || clamped(graph, op, operands).is_some(),
        };
        let size = 1 + operands.iter().map(|&operand| sizes[operand]).sum::<usize>();
        if is_part_of_address && size <= MAX_DEFERRED_SIZE {
            (sizes[value], graph.values[value].is_deferred) = (size, true);
        }
    }
}

fn note_use(graph: &mut Graph, value: ValueId, user: NodeIndex) {
    let defined = graph.values[value].defined;
    let loops = graph.enclosing(graph.nodes[user].region).filter_map(|region| graph.regions[region].repeat);
    let entered_since = loops.map(|join| &graph.joins[join]).filter(|join| (defined + 1..=user).contains(&join.opened));
    let last_use = entered_since.fold(user, |last, join| last.max(join.resumed));
    graph.values[value].last_use = graph.values[value].last_use.max(last_use);
    for operand in graph.deferred(value).map_or(Vec::new(), |(_, operands)| operands.to_vec()) {
        note_use(graph, operand, user);
    }
}
