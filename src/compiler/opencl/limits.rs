//! The limits past which a program is refused. `docs/language.md` lists them.

/// Brackets, blocks, declarators and prefix operators within each other. It bounds the parser's recursion, and with it
/// the depth of the IR's regions.
pub const MAX_NESTING: u32 = 512;

/// The height of an expression's typed tree, which bounds the recursion of evaluation and lowering. A chain of binary
/// operators counts once, however long it is.
pub const MAX_EXPRESSION_DEPTH: u16 = 2048;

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

/// Warnings reported, after which the rest are dropped.
pub const MAX_WARNINGS: usize = 100;
