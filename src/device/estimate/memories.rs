//! Sorts pointers by the memory that they point into, so that accesses to different ones cannot overlap.
//!
//! Each variable is a memory of its own, and so is each `restrict` argument. All other pointers of an address space
//! share one.

use clscope_compiler::ir::*;
use clscope_compiler::kernel::Kernel;

/// An index below [`Memories::count`].
pub type Memory = usize;

/// The first memories are the shared ones, in the order of [`AddressSpace`].
const SHARED: [AddressSpace; 4] =
    [AddressSpace::Private, AddressSpace::Local, AddressSpace::Global, AddressSpace::Constant];
/// The images that a kernel reads, and those that it writes.
pub const READ_IMAGES: Memory = SHARED.len();
pub const WRITTEN_IMAGES: Memory = READ_IMAGES + 1;

pub struct Memories {
    by_value: Vec<Memory>,
    /// By memory. One that the kernel cannot write counts as `Constant`.
    spaces: Vec<AddressSpace>,
}

impl Memories {
    /// `kernel` is given if `function` is its body.
    pub fn new(function: &Function, kernel: Option<&Kernel>) -> Self {
        let mut memories = Self { by_value: Vec::new(), spaces: SHARED.to_vec() };
        memories.spaces.extend([AddressSpace::Constant, AddressSpace::Global]);
        for value in (0..function.value_count() as u32).map(Value) {
            let space = function.ty(value).address_space().filter(|space| SHARED.contains(space));
            let space = space.unwrap_or(AddressSpace::Global);
            memories.by_value.push(space as Memory);
            if let Definition::Variable(_) | Definition::Global(_) = function.definition(value) {
                memories.separate(value, space);
            }
        }
        let (first_restricted, mut position) = (memories.count(), 0);
        for argument in kernel.iter().flat_map(|kernel| &kernel.arguments) {
            let parameter = function.body.parameters.get(position).filter(|_| argument.qualifiers.is_restrict);
            if let Some(&pointer) = parameter.filter(|&&it| function.ty(it) == Type::Pointer(AddressSpace::Global)) {
                memories.separate(pointer, AddressSpace::Constant);
            }
            position += argument.kind.parameter_count();
        }
        function.body.visit(&mut |instruction| {
            memories.follow(instruction);
            if let Some(memory) = memories.written_by(instruction).filter(|&memory| memory >= first_restricted) {
                memories.spaces[memory] = AddressSpace::Global;
            }
        });
        memories
    }

    fn separate(&mut self, pointer: Value, space: AddressSpace) {
        self.by_value[pointer.index()] = self.count();
        self.spaces.push(space);
    }

    /// A pointer stays within the memory that it starts in.
    fn follow(&mut self, Instruction { op, operands, results, blocks, .. }: &Instruction) {
        let (sources, derived) = match op {
            Op::Offset { .. } | Op::Convert(Conversion::AddressSpace) => (&operands[..], results),
            Op::Select => (&operands[1..], results),
            Op::Loop { .. } => (&operands[..], &blocks[0].parameters),
            _ => return,
        };
        sources.iter().zip(derived).for_each(|(&source, it)| self.by_value[it.index()] = self.of(source));
    }

    pub fn count(&self) -> usize {
        self.spaces.len()
    }

    pub fn of(&self, pointer: Value) -> Memory {
        self.by_value[pointer.index()]
    }

    pub fn space(&self, memory: Memory) -> AddressSpace {
        self.spaces[memory]
    }

    /// Whether the pointer is into local or private memory, whose addresses have 32 bits.
    pub fn is_on_chip(&self, pointer: Value) -> bool {
        matches!(self.space(self.of(pointer)), AddressSpace::Local | AddressSpace::Private)
    }

    pub fn written_by(&self, instruction: &Instruction) -> Option<Memory> {
        let writes = matches!(instruction.op, Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } | Op::Atomic(..));
        writes.then(|| self.of(instruction.operands[0]))
    }
}
