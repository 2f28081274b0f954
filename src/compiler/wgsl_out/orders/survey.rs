//! Lists a kernel's fences and its accesses to shared memory, and answers questions about their order and dependences.
//!
//! `walk` builds the list. Its graph of dependences has an edge from each value to those computed from it, and from
//! each condition to the accesses that it controls.

use smallvec::SmallVec;

use crate::analysis::Graph;
use crate::ir::*;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum AccessKind {
    Plain,
    Volatile,
    /// An atomic that loads, stores or swaps.
    Atomic,
    /// An atomic sum, minimum or the like.
    Update,
    /// A part of an update that is written as a compare-and-exchange in a loop.
    Retry,
}

/// Where an instruction is in the kernel.
#[derive(Clone, Copy)]
pub struct ProgramPoint {
    /// Counts instructions, in the order of the code.
    pub position: u32,
    /// The position of the outermost loop around it.
    pub outermost_loop: Option<u32>,
    /// Counts the barriers before it.
    pub phase: usize,
}

pub struct Access {
    pub point: ProgramPoint,
    /// The node in the graph of dependences that has edges to the access's results.
    pub result_node: u32,
    /// The node that has edges from the access's address and from the conditions around it.
    pub node: u32,
    pub order: MemoryOrder,
    pub is_local: bool,
    pub pointer: Value,
    pub roots: SmallVec<[GlobalId; 2]>,
    pub kind: AccessKind,
    pub reads: bool,
    pub writes: bool,
    /// Something uses the value that it reads.
    pub is_used: bool,
    /// The index is a sum of multiples that includes the global id, so each work-item probably has its own element.
    pub is_per_work_item: bool,
    pub span: Span,
}

pub struct Fence {
    pub point: ProgramPoint,
    pub flags: FenceFlags,
    pub order: MemoryOrder,
    pub span: Span,
}

pub struct Survey {
    pub accesses: Vec<Access>,
    pub fences: Vec<Fence>,
    /// A union-find forest over the phases. Two are in one set if no barrier need come between them, as with the end of
    /// a loop's body and its start.
    pub phases: Vec<usize>,
    /// The first nodes are the function's values, and the next are the contents of the globals.
    pub dependences: Graph,
}

/// The nodes that depend on one access's result. They are those with `Some`.
pub struct Dependents(Vec<Option<u32>>);

impl Dependents {
    pub fn has(&self, access: &Access) -> bool {
        self.0[access.node as usize].is_some()
    }

    pub fn has_address_of(&self, access: &Access) -> bool {
        self.0[access.pointer.index()].is_some()
    }
}

impl ProgramPoint {
    fn shares_loop_with(self, other: ProgramPoint) -> bool {
        self.outermost_loop.is_some() && self.outermost_loop == other.outermost_loop
    }

    fn is_between(self, first: ProgramPoint, second: ProgramPoint) -> bool {
        let (is_after, is_before) = (first.position < self.position, self.position < second.position);
        if first.position < second.position {
            is_after && is_before
        } else {
            // The second comes in a later iteration.
            self.shares_loop_with(first) && (is_after || is_before)
        }
    }
}

impl Access {
    /// Whether one work-item can make this access and later the other.
    pub fn precedes(&self, other: &Access) -> bool {
        self.point.position < other.point.position || self.point.shares_loop_with(other.point)
    }

    /// Whether this is an update whose order among others does not matter, such as a sum.
    pub fn counts(&self) -> bool {
        matches!(self.kind, AccessKind::Update | AccessKind::Retry)
    }
}

impl Survey {
    /// The representative of the set that a phase is in.
    pub fn phase(&self, mut phase: usize) -> usize {
        while self.phases[phase] != phase {
            phase = self.phases[phase];
        }
        phase
    }

    /// The phase of an access to local memory. Barriers order all of that memory, so its accesses can only be reordered
    /// within a phase.
    pub fn local_phase(&self, access: &Access) -> Option<usize> {
        access.is_local.then(|| self.phase(access.point.phase))
    }

    /// Whether two work-items may make these accesses to one place, with no barrier between.
    pub fn may_meet(&self, a: &Access, b: &Access) -> bool {
        a.roots.iter().any(|root| b.roots.contains(root)) && self.local_phase(a) == self.local_phase(b)
    }

    pub fn dependents_of(&self, access: &Access) -> Dependents {
        let mut graph = self.dependences.clone();
        graph.add_root(access.result_node);
        Dependents(graph.spread())
    }

    /// A fence between two accesses that covers the memory of `data`.
    fn fence(&self, [first, second]: [&Access; 2], data: &Access, suits: fn(MemoryOrder) -> bool) -> Option<Span> {
        let covers = |fence: &&Fence| if data.is_local { fence.flags.local } else { fence.flags.global };
        let mut fences = self.fences.iter().filter(covers);
        fences.find(|it| suits(it.order) && it.point.is_between(first.point, second.point)).map(|it| it.span)
    }

    /// The release, on the atomic or as a fence, that keeps an access before the write of a flag.
    pub fn release(&self, data: &Access, flag: &Access) -> Option<Span> {
        flag.order.releases().then_some(flag.span).or_else(|| self.fence([data, flag], data, MemoryOrder::releases))
    }

    /// The acquire, on the atomic or as a fence, that keeps an access after the read of a flag.
    pub fn acquire(&self, flag: &Access, data: &Access) -> Option<Span> {
        flag.order.acquires().then_some(flag.span).or_else(|| self.fence([flag, data], data, MemoryOrder::acquires))
    }

    /// The order or the fence that keeps one atomic before another.
    pub fn order_between(&self, first: &Access, second: &Access) -> Option<Span> {
        let is_sequential = [first, second].iter().all(|it| it.order == MemoryOrder::Sequential);
        (is_sequential.then_some(second.span))
            .or_else(|| self.release(first, second).filter(|_| second.writes))
            .or_else(|| self.acquire(first, second).filter(|_| first.reads))
            .or_else(|| self.fence([first, second], first, |order| order == MemoryOrder::Sequential))
    }
}
