//! Builds the graph's values. `flow` is always the node for control flow where an expression is evaluated.

use super::graph::{Node, Role, Scope};
use super::{Cause, Demand, Need, Source, Walk, contents_input, value_input};
use crate::diagnostic::Severity;
use crate::source::Span;
use crate::wgsl::builtin::Builtin::{self, *};
use crate::wgsl::tree::{ExprId, ExprKind, FunctionId, LocalId};
use crate::wgsl::types::{TextureClass, Type};
use crate::wgsl::words::Access;

/// What a pointer or a reference names.
#[derive(Clone, Copy)]
pub struct Place {
    /// The function's variable that it is in, or the parameter that points to a caller's.
    pub local: Option<LocalId>,
    /// Uniform if every invocation names the same part.
    pub address: Node,
    pub is_whole: bool,
}

impl Walk<'_> {
    pub(super) fn source(&mut self, cause: Cause, span: Span, varies_in_subgroup: bool) -> Node {
        let node = self.graph.node(Role::Source(self.sources.len() as u32), &[]);
        self.sources.push((node, Source { cause, span, varies_in_subgroup }));
        node
    }

    pub(super) fn value(&mut self, flow: Node, id: ExprId) -> Node {
        let expr = &self.module[id];
        match expr.kind {
            ExprKind::Constant(_) | ExprKind::Override(_) => {
                self.known.unfolded.get(&id).map_or(flow, |&operation| self.value(flow, operation))
            }
            _ if self.module.types.view(expr.ty).is_some() => self.place(flow, id).address,
            ExprKind::Local(local) => {
                let value = self.values.get(local.0, &mut self.graph);
                self.graph.node(Role::Plain, &[flow, value])
            }
            ExprKind::Load(reference) => {
                let place = self.place(flow, reference);
                self.load(flow, place, reference)
            }
            ExprKind::Binary(op, left, right) if op.short_circuits() => {
                let (flow, mut join) = (self.condition(flow, left), self.values.split());
                self.values.arrive(&mut join, &mut self.graph);
                let value = self.value(flow, right);
                self.values.arrive(&mut join, &mut self.graph);
                self.values.resume(join, &mut self.graph);
                value
            }
            ExprKind::Call(function, ref arguments) => self.call(flow, function, arguments, expr.span),
            ExprKind::Builtin(builtin, ref arguments) => self.builtin(flow, id, builtin, arguments),
            ref kind => {
                let node = self.graph.node(Role::Plain, &[]);
                for operand in kind.operands() {
                    let value = self.value(flow, operand);
                    self.graph.edge(node, value);
                }
                node
            }
        }
    }

    pub(super) fn place(&mut self, flow: Node, id: ExprId) -> Place {
        match self.module[id].kind {
            ExprKind::Variable(_) => Place { local: None, address: flow, is_whole: true },
            ExprKind::Local(local) => match self.pointers[local.0 as usize] {
                Some(place) => Place { address: self.graph.node(Role::Plain, &[flow, place.address]), ..place },
                None => Place { local: Some(local), address: flow, is_whole: true },
            },
            ExprKind::AddressOf(base) | ExprKind::Deref(base) => self.place(flow, base),
            ExprKind::Swizzle(base, _) => {
                let lanes = |id: ExprId| self.module.types.view(self.module[id].ty).map(|view| view.store);
                let (covers_all, place) = (lanes(id) == lanes(base), self.place(flow, base));
                Place { is_whole: place.is_whole && covers_all, ..place }
            }
            ref part => {
                let operands = part.operands();
                let mut place = Place { is_whole: false, ..self.place(flow, operands[0]) };
                for &index in &operands[1..] {
                    let index = self.value(flow, index);
                    place.address = self.graph.node(Role::Plain, &[place.address, index]);
                }
                place
            }
        }
    }

    /// The value in `place`, which `view` names.
    pub(super) fn load(&mut self, flow: Node, place: Place, view: ExprId) -> Node {
        let expr = &self.module[view];
        let contents = match (place.local, self.module.types.view(expr.ty)) {
            (Some(local), _) => self.values.get(local.0, &mut self.graph),
            (_, Some(view)) if view.access != Access::Read => self.source(Cause::Memory(view.space), expr.span, true),
            _ => flow,
        };
        self.graph.node(Role::Plain, &[flow, place.address, contents])
    }

    pub(super) fn store(&mut self, place: Place, value: Node, span: Span) {
        let Some(local) = place.local else { return };
        let kept = if place.is_whole { value } else { self.values.get(local.0, &mut self.graph) };
        let node = self.graph.node(Role::Assigned(local, span), &[place.address, value, kept]);
        self.values.set(local.0, node);
    }

    #[inline(never)]
    fn call(&mut self, flow: Node, function: FunctionId, arguments: &[ExprId], span: Span) -> Node {
        let (mut inputs, mut places) = (vec![flow; value_input(arguments.len() as u32) as usize], Vec::new());
        for (index, &argument) in (0..).zip(arguments) {
            let place = self.module.types.view(self.module[argument].ty).map(|_| self.place(flow, argument));
            inputs[value_input(index) as usize] =
                place.map_or_else(|| self.value(flow, argument), |place| place.address);
            places.push(place.filter(|place| place.local.is_some()));
        }
        // The callee sees what its pointers hold once all the arguments are evaluated.
        for (index, (place, &argument)) in (0..).zip(places.iter().zip(arguments)) {
            if let Some(place) = *place {
                inputs[contents_input(index) as usize] = self.load(flow, place, argument);
            }
        }
        let summary = &self.known.summaries[function.0 as usize];
        for &(input, need) in &summary.needs {
            let argument = input.checked_sub(1).map(|input| self.module[arguments[input as usize / 2]].span);
            self.demands.push(Demand { node: inputs[input as usize], need, call: Some((function, span)), argument });
        }
        let mut result = flow;
        for (index, output) in summary.outputs.iter().enumerate() {
            let node = self.graph.node(Role::Plain, &[flow]);
            output.inputs.iter().for_each(|&input| self.graph.edge(node, inputs[input as usize]));
            for source in output.sources.iter().flatten() {
                let source = self.source(source.cause, source.span, source.varies_in_subgroup);
                self.graph.edge(node, source);
            }
            if index == 0 {
                result = node;
            } else if let Some(place) = places[output.parameter as usize] {
                self.store(place, node, span);
            }
        }
        result
    }

    #[inline(never)]
    fn builtin(&mut self, flow: Node, id: ExprId, builtin: Builtin, arguments: &[ExprId]) -> Node {
        let span = self.module[id].span;
        let values: Vec<_> = arguments.iter().map(|&argument| self.value(flow, argument)).collect();
        let severity =
            if builtin.is_barrier() { Some(Severity::Error) } else { self.known.severities.get(&id).copied() };
        if let Some(severity) = severity {
            let scope = if builtin.is_subgroup() { Scope::Subgroup } else { Scope::Workgroup };
            let need = Need { severity, scope, builtin, span, is_argument: false };
            self.demands.push(Demand { node: flow, need, call: None, argument: None });
            if matches!(builtin, WorkgroupUniformLoad | SubgroupShuffleDown | SubgroupShuffleUp | SubgroupShuffleXor) {
                let last = arguments.len() - 1;
                let need = Need { span: self.module[arguments[last]].span, is_argument: true, ..need };
                self.demands.push(Demand { node: values[last], need, call: None, argument: None });
            }
        }
        let result = self.graph.node(Role::Plain, &values);
        self.graph.edge(result, flow);
        let varies_in_subgroup = match builtin {
            SubgroupAdd | SubgroupMul | SubgroupBroadcast | SubgroupBroadcastFirst => false,
            _ if (SubgroupMax..=SubgroupBallot).contains(&builtin) => false,
            _ if builtin.is_subgroup() || builtin.takes_derivative() || builtin.is_atomic() => true,
            TextureLoad
                if let Type::Texture(texture) = self.module.types[self.module[arguments[0]].ty]
                    && let TextureClass::Storage(_, Access::ReadWrite | Access::Atomic) = texture.class =>
            {
                true
            }
            WorkgroupUniformLoad => return flow,
            _ => return result,
        };
        let source = self.source(Cause::Result(builtin), span, varies_in_subgroup);
        if !varies_in_subgroup {
            // The whole subgroup gets one result, whatever each invocation gave.
            return self.graph.node(Role::Plain, &[flow, source]);
        }
        self.graph.edge(result, source);
        result
    }
}
