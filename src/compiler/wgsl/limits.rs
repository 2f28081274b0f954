//! The limits past which a shader is refused. `docs/limits.md` lists them. All but the first three are Tint's.

pub const MAX_TOKENS: usize = 1 << 22;

/// Alias analysis keeps a set of the module's variables for each function.
pub const MAX_FUNCTIONS_AND_VARIABLES: usize = 16_384;

/// Of one function's uniformity graph. Each `break` adds one for every variable that its loop has changed.
pub const MAX_UNIFORMITY_EDGES: usize = 1 << 23;

/// How deeply brackets, blocks and prefix operators may nest. It bounds the recursion of the parser.
pub const MAX_NESTING: u32 = 128;

/// A statement and its block are a level each, and so is every `else if`.
pub const MAX_STATEMENT_DEPTH: u32 = 127;

/// The height of an expression's tree, which bounds the recursion of the checker and of lowering.
pub const MAX_EXPRESSION_DEPTH: u32 = 512;

pub const MAX_TYPE_DEPTH: u32 = 255;

pub const MAX_PARAMETERS: usize = 255;

/// A struct's members, and a `switch`'s values.
pub const MAX_MEMBERS: usize = 16_383;

/// The elements of an array outside the storage address space.
pub const MAX_ARRAY_COUNT: u32 = 65_535;

/// The values that are listed to make an array.
pub const MAX_LISTED_ELEMENTS: usize = 32_767;
