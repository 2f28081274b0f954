//! The limits past which a C++ program is refused, beside those of OpenCL C. `docs/limits.md` lists them.

/// How deeply brackets, blocks, declarators and operators may nest.
pub const MAX_NESTING: u32 = 256;

/// How often, on average, the parser may read each token while it tries the readings of ambiguous code.
pub const MAX_READS_PER_TOKEN: usize = 64;

/// The length of a chain of templates, each of which instantiates the next.
pub const MAX_TEMPLATE_DEPTH: u32 = 256;

/// The functions and classes that a program instantiates or uses.
pub const MAX_INSTANTIATIONS: usize = 100_000;

/// How deeply the checker recurses, through expressions, statements, types and the definitions that they need.
pub const MAX_CHECK_DEPTH: u32 = 512;

/// The expressions, statements and types that are checked, counting each instantiation of a template.
pub const MAX_CHECK_STEPS: u64 = 1 << 24;

/// The parts of one type, counting those of its template arguments.
pub const MAX_TYPE_PARTS: u32 = 4096;

/// The operations that all of a program's constant expressions execute.
pub const MAX_EVALUATION_STEPS: u64 = 1 << 24;

/// The memory that one constant expression uses.
pub const MAX_EVALUATION_BYTES: usize = 64 << 20;

/// The objects with destructors that are alive at one point of a function.
pub const MAX_LIVE_OBJECTS: usize = 400;

/// The elements of one array that are each initialised by a constructor, in device code or in a constant.
pub const MAX_CONSTRUCTED_ELEMENTS: u32 = 1 << 16;
