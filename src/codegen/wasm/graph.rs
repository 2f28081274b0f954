//! A kernel as one list of nodes, with every call expanded in place. It follows the interpreter's steps, and remembers
//! their registers and wait sets, so that the interpreter can take over from compiled code.

use std::ops::Range;

use smallvec::SmallVec;

use crate::program::{Register, StepIndex, WaitSet};
use clscope_compiler::ir::{Op, Type};

pub type ValueId = usize;
pub type ValueIds = SmallVec<[ValueId; 4]>;
pub type NodeIndex = usize;
pub type JoinId = usize;

#[derive(Default)]
pub struct Graph {
    pub values: Vec<Value>,
    pub nodes: Vec<Node>,
    /// The operations whose results are the same throughout a launch. They are evaluated before it starts.
    pub prelude: Vec<Node>,
    pub joins: Vec<Join>,
    pub regions: Vec<Region>,
    /// In the order of their definitions.
    pub bindings: Vec<Binding>,
    /// For each expanded call, the interpreter's stack of calls within it.
    pub call_stacks: Vec<Vec<StepIndex>>,
}

pub struct Value {
    pub ty: Type,
    pub source: Source,
    /// The node that computes it, or that opens its join. For a value of the prelude, its index there.
    pub defined: NodeIndex,
    /// The last node that needs it, or the end of a loop that does. 0 if none does.
    pub last_use: NodeIndex,
    /// By how much each lane of a quad passes the one before: 0 for a uniform value. A value with a stride is kept as
    /// one scalar, its first lane's, and any other as a vector.
    pub stride: Option<i64>,
    /// The stride that a vector has in most quads, as a clamped index does. An access tests for it.
    pub usual_stride: Option<i64>,
    pub root: Root,
    /// Whether it is computed where it is used. An access can then read its address as a sum, and compute no pointer.
    pub is_deferred: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Constant(u64),
    /// An argument, or the address of a variable.
    Register(Register),
    Prelude,
    Node,
    /// What lanes bring to a join, or to a loop's next iteration.
    Join,
}

/// The object that a pointer points into.
#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    Unreached,
    /// The one that starts at this value, in this store.
    Known(ValueId, usize),
    Any,
}

pub struct Node {
    pub action: Action,
    pub operands: ValueIds,
    pub results: ValueIds,
    pub step: StepIndex,
    /// An index into [`Graph::call_stacks`].
    pub calls: usize,
    /// An index into [`Graph::regions`]: the innermost that holds the node.
    pub region: usize,
    /// Where to go on if no lane is active here.
    pub block_end: NodeIndex,
}

pub enum Action {
    Compute(Op),
    /// The result is the operand, as a vector that is not deferred. In a group of one it is a scalar.
    Copy,
    /// A load, a store, a copy, or an atomic. An atomic has a result only if that is used.
    Access(Op),
    /// The next node is an atomic that a loop could spin on. The operands are its own.
    Poll,
    /// A step that the interpreter takes. The first operands are the step's.
    Interpret,
    /// These joins start empty.
    Open(Range<JoinId>),
    /// An `if` or a `switch`. Each block but the first has a join, numbered from the one given.
    Branch(Op, JoinId),
    /// The active lanes wait at a join, and bring it the operands.
    Leave(JoinId),
    Resume(JoinId),
    /// Gives a loop's parameters their first values.
    Enter,
    /// Starts a loop's body, and opens the join of the lanes that will go round again.
    Head(JoinId),
    /// Resumes those lanes, and gives the parameters what they brought.
    Repeat(JoinId),
}

/// A place where lanes wait for others.
pub struct Join {
    pub wait_set: WaitSet,
    pub values: ValueIds,
    /// Where the interpreter keeps `values`.
    pub registers: SmallVec<[Register; 4]>,
    pub region: usize,
    pub opened: NodeIndex,
    pub resumed: NodeIndex,
    /// The exits that lead here. One that is in a loop counts twice.
    pub arrivals: usize,
    /// Whether the lanes of a quad may part on their way here.
    pub is_divergent: bool,
    /// Whether lanes may leave its region without coming here.
    pub is_bypassed: bool,
}

/// A region of the IR, or the body of a function.
pub struct Region {
    pub parent: Option<usize>,
    pub selector: Option<ValueId>,
    pub exit: JoinId,
    /// A loop's second join.
    pub repeat: Option<JoinId>,
}

/// The register in which the interpreter keeps a value, at the nodes where the value is visible.
pub struct Binding {
    pub value: ValueId,
    pub register: Register,
    pub nodes: Range<NodeIndex>,
}

impl Value {
    pub fn is_fixed_for_launch(&self) -> bool {
        !matches!(self.source, Source::Node | Source::Join)
    }

    pub fn is_uniform(&self) -> bool {
        self.stride == Some(0)
    }
}

impl Join {
    /// Whether lanes of one quad can arrive at different times, so that each must keep the values of the others.
    pub fn blends(&self) -> bool {
        self.is_divergent && self.arrivals > 1
    }

    pub fn is_open_at(&self, node: NodeIndex) -> bool {
        (self.opened..self.resumed).contains(&node)
    }
}

impl Graph {
    /// A region and those around it, innermost first.
    pub fn enclosing(&self, region: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(region), |&region| self.regions[region].parent)
    }

    /// A constant's value, as a signed number.
    pub fn constant(&self, value: ValueId) -> Option<i64> {
        let Value { source: Source::Constant(bits), ty, .. } = self.values[value] else { return None };
        Some(ty.sign_extend(bits))
    }

    /// The operation that gives a value, and its operands.
    pub fn definition(&self, value: ValueId) -> Option<(&Op, &[ValueId])> {
        let Value { source: Source::Node, defined, .. } = self.values[value] else { return None };
        let Node { action: Action::Compute(op), operands, .. } = &self.nodes[defined] else { return None };
        Some((op, operands))
    }

    /// The same for a value of the prelude.
    pub fn prelude_definition(&self, value: ValueId) -> Option<(&Op, &[ValueId])> {
        let Value { source: Source::Prelude, defined, .. } = self.values[value] else { return None };
        let Node { action: Action::Compute(op), operands, .. } = &self.prelude[defined] else { return None };
        Some((op, operands))
    }

    pub fn deferred(&self, value: ValueId) -> Option<(&Op, &[ValueId])> {
        self.definition(value).filter(|_| self.values[value].is_deferred)
    }

    /// The type of a node's last operand, and of its first result.
    #[inline]
    pub fn types(&self, node: &Node) -> [Type; 2] {
        [node.operands.last(), node.results.first()].map(|value| value.map_or(Type::I32, |&it| self.values[it].ty))
    }

    /// Whether the lanes that wait at a join have nothing left to do.
    pub fn leads_to_exit(&self, mut join: JoinId) -> bool {
        loop {
            match &self.nodes[self.joins[join].resumed..] {
                [_] => return true,
                [Node { action: Action::Resume(_), .. }, Node { action: Action::Leave(next), .. }, ..] => join = *next,
                _ => return false,
            }
        }
    }
}
