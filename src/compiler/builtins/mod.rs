//! OpenCL C's built-in functions: their signatures, their expansion to IR, and the library that the larger ones call.

mod emit;
mod library;
mod names;
mod overloads;
mod printf;
mod signature;
mod table;

pub use emit::emit_call;
pub use library::{link, soften_doubles};
pub use names::{CONSTANTS, Constant, TYPEDEFS, Typedef, is_builtin, names};
pub use overloads::{overloads, prototypes, requirement};
pub use printf::{MAX_PRINTF_FIELD, format_printf};
pub use signature::*;

/// The most text that one dispatch, or all those of a launch, may print.
pub const MAX_PRINTF_TEXT_BYTES: usize = 64 << 20;
