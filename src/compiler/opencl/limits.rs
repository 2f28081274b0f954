//! The limits past which a program is refused. `docs/limits.md` lists them.

/// Brackets, blocks, declarators and prefix operators within each other. It bounds the parser's recursion. The pointers
/// and array dimensions of one type have the same limit.
pub const MAX_NESTING: u32 = 512;

/// The IR's regions within each other, and the labels that may become more. Every pass recurses over them, on the
/// JavaScript engine's stack, of which a worker has only 500 kB. So what a recursive function calls is kept out of its
/// frame with `#[inline(never)]`.
pub const MAX_REGION_DEPTH: usize = 1024;

/// The height of an expression's typed tree, which bounds the recursion of evaluation and lowering. A chain of binary
/// operators counts once, however long it is.
pub const MAX_EXPRESSION_DEPTH: u16 = 2048;

/// The expressions in all of a unit's functions, a vector's counting once for each lane. It bounds the size of the IR.
pub const MAX_OPERATIONS: usize = 1 << 23;

/// The places in one function that a `goto`, or a `switch` whose cases are within other statements, can jump to. Each
/// may become a region around the others.
pub const MAX_LABELS: usize = 1024;

/// The kernels of one unit.
pub const MAX_KERNELS: usize = 16_384;

/// The functions of one name.
pub const MAX_OVERLOADS: usize = 1024;

/// The size of one array, struct or union.
pub const MAX_OBJECT_BYTES: u32 = 1 << 30;

/// The bytes that a program's static initialisers spell out, up to the last that is not zero in each.
pub const MAX_INITIALIZED_BYTES: usize = 64 << 20;

/// The values that a program's range designators, `[a ... b] = x`, stand for.
pub const MAX_REPEATED_INITIALIZERS: u64 = 1 << 20;

/// The argument of the `aligned` attribute.
pub const MAX_ALIGNMENT: u32 = 1 << 16;

/// Errors reported, after which checking stops.
pub const MAX_ERRORS: usize = 30;

/// Syntax errors recorded, after which parsing stops. It is above [`MAX_ERRORS`], since repeated errors are not reported.
pub const MAX_SYNTAX_ERRORS: usize = 100;

/// Warnings reported, after which the rest are dropped.
pub const MAX_WARNINGS: usize = 100;
