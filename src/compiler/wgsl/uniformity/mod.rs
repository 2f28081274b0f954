//! The specification's uniformity analysis: proves that all invocations reach each barrier, derivative and subgroup
//! operation together.
//!
//! Each function becomes a graph of what depends on what. It fails if something that must be uniform depends on a
//! source, such as `local_invocation_id`, and the path between the two is the explanation. What it needs of its inputs,
//! and what its outputs depend on, is kept for its callers.

mod explain;
mod expressions;
mod graph;
mod statements;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};

use self::expressions::Place;
use self::graph::{Graph, Node, Role, SCOPES, Scope};
use self::values::{Join, Values};
use super::builtin::Builtin;
use super::limits::MAX_UNIFORMITY_EDGES;
use super::report::Report;
use super::tree::{Behavior, ExprId, Function, FunctionId, LocalId, Module};
use super::types::Io;
use super::words::{AddressSpace, BuiltinValue, Stage};
use crate::diagnostic::Severity;
use crate::source::Span;

#[derive(Default)]
pub struct Uniformity {
    /// By function.
    summaries: Vec<Summary>,
    /// Of the calls that diagnostic filters govern, unless they are off.
    severities: FxHashMap<ExprId, Severity>,
    /// For each constant that came from the likes of `false && x`, that operation: the analysis still looks at `x`.
    unfolded: FxHashMap<ExprId, ExprId>,
}

/// A function's inputs are the first nodes of its graph. Node 0 is control flow at its start.
fn value_input(parameter: u32) -> Node {
    1 + 2 * parameter
}

/// For a pointer to a caller's variable, what that holds.
fn contents_input(parameter: u32) -> Node {
    2 + 2 * parameter
}

#[derive(Default)]
struct Summary {
    /// The inputs that must be uniform.
    needs: Vec<(Node, Need)>,
    /// The result, and then what it leaves behind each pointer to a caller's variable.
    outputs: Vec<Output>,
}

struct Output {
    parameter: u32,
    inputs: Vec<Node>,
    /// By scope.
    sources: [Option<Source>; 2],
}

/// A built-in function's need for uniform control flow, or for a uniform argument.
#[derive(Clone, Copy)]
struct Need {
    severity: Severity,
    scope: Scope,
    builtin: Builtin,
    span: Span,
    is_argument: bool,
}

/// A node that must be uniform.
struct Demand {
    node: Node,
    need: Need,
    /// The call that leads to the built-in function, unless that is in this function.
    call: Option<(FunctionId, Span)>,
    /// That call's argument, if it is what must be uniform.
    argument: Option<Span>,
}

#[derive(Clone, Copy)]
struct Source {
    cause: Cause,
    span: Span,
    /// If not, it differs only from one subgroup to the next.
    varies_in_subgroup: bool,
}

#[derive(Clone, Copy)]
enum Cause {
    /// A built-in value, or else one with a location.
    Input(Option<BuiltinValue>),
    /// Memory that can be written.
    Memory(AddressSpace),
    Result(Builtin),
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    known: &'a Uniformity,
    graph: Graph,
    values: Values,
    /// By local, what a pointer names.
    pointers: Vec<Option<Place>>,
    /// Where `break` and `continue` lead, innermost last.
    breaks: Vec<Join>,
    continues: Vec<Join>,
    /// The nodes of [`Summary::outputs`], each with its parameter.
    outputs: Vec<(u32, Node)>,
    sources: Vec<(Node, Source)>,
    demands: Vec<Demand>,
}

impl Uniformity {
    pub fn set_severity(&mut self, call: ExprId, severity: Option<Severity>) {
        self.severities.extend(severity.map(|severity| (call, severity)));
    }

    pub fn set_unfolded(&mut self, constant: ExprId, operation: ExprId) {
        self.unfolded.insert(constant, operation);
    }

    /// Analyses the module's next function. One that has errors is given as `None`, and counts as needing nothing.
    pub fn add_function(&mut self, module: &Module, id: Option<FunctionId>, stage: Option<Stage>, report: &mut Report) {
        let summary = id.map(|id| {
            let function = &module[id];
            let mut walk = Walk {
                module,
                function,
                known: self,
                graph: Graph::default(),
                values: Values::new(function.locals.len()),
                pointers: vec![None; function.locals.len()],
                breaks: Vec::new(),
                continues: Vec::new(),
                outputs: Vec::new(),
                sources: Vec::new(),
                demands: Vec::new(),
            };
            walk.parameters(stage);
            let end = walk.block(0, &function.body);
            if function.body.behavior.has(Behavior::NEXT) {
                walk.leave_function(end);
            }
            walk.summarize(report)
        });
        self.summaries.push(summary.unwrap_or_default());
    }
}

impl Walk<'_> {
    fn parameters(&mut self, stage: Option<Stage>) {
        let parameters = &self.function.parameters;
        (0..value_input(parameters.len() as u32)).for_each(|_| _ = self.graph.node(Role::Plain, &[]));
        self.outputs.push((0, self.graph.node(Role::Plain, &[])));
        for (index, (io, local)) in (0..).zip(parameters.iter().zip(&self.function.locals)) {
            let mut value = value_input(index);
            if let Some(view) = self.module.types.view(local.ty) {
                let local = (view.space == AddressSpace::Function).then_some(LocalId(index));
                self.pointers[index as usize] = Some(Place { local, address: value, is_whole: true });
                value = contents_input(index);
                if local.is_some() {
                    self.outputs.push((index, self.graph.node(Role::Plain, &[])));
                }
            } else if let Some(stage) = stage {
                value = self.graph.node(Role::Plain, &[]);
                match self.module.types.members(local.ty) {
                    [] => self.stage_input(value, *io, local.span, stage),
                    members => members.iter().for_each(|member| self.stage_input(value, member.io, member.span, stage)),
                }
            }
            self.values.set(index, value);
        }
    }

    fn stage_input(&mut self, parameter: Node, io: Io, span: Span, stage: Stage) {
        use BuiltinValue::*;
        if stage != Stage::Compute
            || !matches!(io.builtin, Some(WorkgroupId | NumWorkgroups | SubgroupSize | NumSubgroups))
        {
            let source = self.source(Cause::Input(io.builtin), span, io.builtin != Some(SubgroupId));
            self.graph.edge(parameter, source);
        }
    }

    fn summarize(&mut self, report: &mut Report) -> Summary {
        if self.graph.edge_count() > MAX_UNIFORMITY_EDGES {
            report.error(self.function.span, "this function is too large to check for uniformity: split it up");
            return Summary::default();
        }
        clscope_base::sort::sort_by_key(&mut self.demands, |demand| demand.need.severity);
        let first_other = value_input(self.function.parameters.len() as u32);
        let inputs_among = |nodes: Vec<Node>| nodes.into_iter().filter(move |&node| node < first_other);
        let output = |&(parameter, node): &(u32, Node)| {
            let inputs = inputs_among(self.graph.search(false).spread(&[node])).collect();
            Output { parameter, inputs, sources: [None; 2] }
        };
        let mut summary = Summary { needs: Vec::new(), outputs: self.outputs.iter().map(output).collect() };
        for scope in SCOPES {
            let differs = |source: &Source| scope == Scope::Workgroup || source.varies_in_subgroup;
            let sources: Vec<_> = self.sources.iter().filter(|(_, it)| differs(it)).map(|(node, _)| *node).collect();
            let (mut tainted, mut needed) = (self.graph.search(true), self.graph.search(false));
            tainted.spread(&sources);
            for (output, &(_, node)) in
                summary.outputs.iter_mut().zip(&self.outputs).filter(|(_, it)| tainted.has(it.1))
            {
                output.sources[scope as usize] = self.source_of(&tainted.trail(node));
            }
            // Everything under one condition is one mistake.
            let (mut blamed, mut failures) = (FxHashSet::default(), 0);
            for demand in self.demands.iter().filter(|demand| demand.need.scope == scope) {
                if !tainted.has(demand.node) {
                    summary.needs.extend(inputs_among(needed.spread(&[demand.node])).map(|input| (input, demand.need)));
                } else if failures < explain::MAX_FAILURES && !self.repeats(demand, &tainted, &mut blamed) {
                    failures += 1;
                    self.explain(demand, &tainted.trail(demand.node), report);
                }
            }
        }
        // Under a condition, every argument depends on it too. Control flow goes first, so that the call is blamed.
        clscope_base::sort::sort_by_key(&mut summary.needs, |&(input, _)| input != 0);
        summary
    }

    /// Whether the condition that `demand` fails by has been blamed already.
    fn repeats(&self, demand: &Demand, tainted: &graph::Search, blamed: &mut FxHashSet<u32>) -> bool {
        let is_condition = |node: &Node| matches!(self.graph.roles[*node as usize], Role::Condition(_));
        let mut is_new = true;
        // Each node on the way is remembered, so that no way is followed twice.
        for node in tainted.way_back(demand.node) {
            is_new = blamed.insert(node);
            if !is_new || is_condition(&node) {
                break;
            }
        }
        !is_new
    }

    fn source_of(&self, trail: &[Role]) -> Option<Source> {
        let Role::Source(index) = *trail.last()? else { return None };
        Some(self.sources[index as usize].1)
    }
}
