//! A kernel as a vendor's back end sees it: one list of machine operations, or *nodes*, on virtual registers.
//!
//! A *width* counts halves of a 32-bit register, so that a `half` has width 1. A node's *expansion* is the sequence of
//! instructions that it becomes, which for a division or a `sin` needs registers of its own.

use smallvec::SmallVec;

use super::memories::Memory;
use clscope_compiler::ir::AddressSpace;
use clscope_compiler::source::Span;

/// An index into [`Code::registers`].
pub type Register = u32;
pub type Registers = SmallVec<[Register; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Differs between the lanes of a wave.
    Varying,
    /// The same in all lanes, but computed by the vector unit, as floats are.
    Uniform,
    /// The same in all lanes, and within a scalar unit's reach.
    Scalar,
    /// Given at launch.
    Argument,
    /// A bit for each lane.
    Mask,
    /// What an expansion holds between its two nodes, so that expansions cost registers if they are interleaved.
    Unfinished,
    /// No register, and no width: a version of a memory. A write gives one, and whatever must follow it takes that.
    Version,
}

/// The width of a 32-bit register.
pub const WORD: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Storage {
    pub class: Class,
    /// In halves of a 32-bit register.
    pub width: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// May go wherever its inputs are ready.
    Pure,
    /// Like `Pure`, but its result is a pointer.
    Address,
    /// Fills registers for the node after it, and stays in that node's block.
    Fill,
    /// `Constant` stands for all memory that the kernel cannot write, images included.
    Load(AddressSpace),
    Store,
    /// No access to memory passes it: a barrier, an atomic, a call.
    Fence,
    /// Begins or ends a basic block.
    Branch,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub inputs: Registers,
    pub outputs: Registers,
    /// The width of the vector registers that the node's expansion needs, its inputs included.
    pub working: u32,
    /// Whether the expansion has branches, which nothing is scheduled across.
    pub splits: bool,
    /// The cycles that it takes to issue, and those after which its outputs are ready.
    pub cycles: u32,
    pub latency: u32,
    /// What a load or store accesses.
    pub memory: Memory,
    /// An index into [`Code::blocks`].
    pub block: u32,
    /// The outermost loop that it is hoisted out of, or 0.
    pub leaves: u32,
    pub span: Span,
}

/// A block of the structured IR. Blocks are in the order of their first nodes, and the first is the function's body.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub parent: u32,
    pub depth: u32,
    /// The index of its first node.
    pub start: u32,
    /// The index past its last node.
    pub end: u32,
    /// Whether it is a loop's body. The loop's own `Branch` then comes just before `start`.
    pub repeats: bool,
    /// Whether only some lanes may run it, so that the others' mask is kept meanwhile.
    pub diverges: bool,
    /// The vector width of the results of the block's region. Lanes that have left the region hold these while other
    /// lanes run the block.
    pub merging: u32,
    /// How many loaded values have been hoisted out of it.
    pub hoisted_loads: usize,
}

#[derive(Debug, Default)]
pub struct Code {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub registers: Vec<Storage>,
}

impl Class {
    pub fn is_vector(self) -> bool {
        matches!(self, Class::Varying | Class::Uniform | Class::Unfinished)
    }
}

impl Node {
    pub fn ends_basic_block(&self) -> bool {
        self.kind == Kind::Branch || self.splits
    }
}

impl Block {
    pub fn nodes(&self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Code {
    /// A block and those around it, innermost first.
    pub fn enclosing(&self, block: u32) -> impl Iterator<Item = (u32, &Block)> {
        let indices =
            std::iter::successors(Some(block), |&index| (index > 0).then(|| self.blocks[index as usize].parent));
        indices.map(|index| (index, &self.blocks[index as usize]))
    }

    /// What the node's expansion needs beyond its outputs.
    pub fn working_width(&self, node: &Node) -> u32 {
        node.working.saturating_sub(self.vector_width(&node.outputs))
    }

    pub fn vector_width(&self, registers: &[Register]) -> u32 {
        let storage = registers.iter().map(|&register| self.registers[register as usize]);
        storage.filter(|it| it.class.is_vector()).map(|it| it.width).sum()
    }
}
