//! The limits past which a program is refused. `docs/limits.md` lists them.

/// How deeply brackets, blocks, declarators and prefix operators may nest. It bounds the recursion of the parser and of
/// the checker. The pointers and array dimensions of one type have the same limit.
pub const MAX_NESTING: u32 = 512;

/// How deeply the IR's regions may nest. Each label counts as a level, since removing `goto`s may add a region for it.
/// Every pass recurses over regions on the JavaScript engine's stack, which is only 500 kB in a worker. That is why
/// recursive functions mark their helpers `#[inline(never)]`: it keeps their own stack frames small.
pub const MAX_REGION_DEPTH: usize = 1024;

/// The height of an expression's typed tree, which bounds the recursion of evaluation and lowering. A chain of binary
/// operators counts once, however long it is.
pub const MAX_EXPRESSION_DEPTH: u16 = 2048;

/// The expressions in all of a unit's functions. One of vector type counts once for each lane.
/// It bounds the size of the IR.
pub const MAX_OPERATIONS: usize = 1 << 23;

/// The labels in one function. The cases of a `switch` count too if any of them is inside another statement.
pub const MAX_LABELS: usize = 1024;

/// The kernels of one unit.
pub const MAX_KERNELS: usize = 16_384;

/// The functions of one name.
pub const MAX_OVERLOADS: usize = 1024;

/// The size of one array, struct or union.
pub const MAX_OBJECT_BYTES: u32 = 1 << 30;

/// The total bytes of a program's static initialisers, not counting the zeros at the end of each.
pub const MAX_INITIALIZED_BYTES: usize = 64 << 20;

/// The values that a program's range designators, `[a ... b] = x`, stand for.
pub const MAX_REPEATED_INITIALIZERS: u64 = 1 << 20;

/// The argument of the `aligned` attribute.
pub const MAX_ALIGNMENT: u32 = 1 << 16;

/// Errors reported, after which checking stops.
pub const MAX_ERRORS: usize = 30;

/// Syntax errors recorded, after which parsing stops. It is above [`MAX_ERRORS`], since repeated errors are not
/// reported.
pub const MAX_SYNTAX_ERRORS: usize = 100;

/// Warnings reported, after which the rest are dropped.
pub const MAX_WARNINGS: usize = 100;
