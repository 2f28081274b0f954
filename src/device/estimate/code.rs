//! A kernel as a back end sees it: one list of machine operations on virtual registers.

use smallvec::SmallVec;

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
    /// The same, and gives a pointer.
    Address,
    /// May not pass a store to its space. An image is `Constant`, since a kernel does not write those that it reads.
    Load(AddressSpace),
    Store(AddressSpace),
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
    /// The vector width that its own expansion into instructions needs, its inputs among them.
    pub working: u32,
    /// Whether that expansion has branches, which nothing is scheduled across.
    pub splits: bool,
    /// An index into [`Code::blocks`].
    pub block: u32,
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
    /// Whether it is the body of a loop that a compiler can unroll in part.
    pub is_counted: bool,
    /// The vector width of its region's results, which lanes that have finished hold while others run it.
    pub merging: u32,
}

#[derive(Debug, Default)]
pub struct Code {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub registers: Vec<Storage>,
}

impl Class {
    pub fn is_vector(self) -> bool {
        matches!(self, Class::Varying | Class::Uniform)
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

    pub fn vector_width(&self, registers: &[Register]) -> u32 {
        let storage = registers.iter().map(|&register| self.registers[register as usize]);
        storage.filter(|it| it.class.is_vector()).map(|it| it.width).sum()
    }
}
