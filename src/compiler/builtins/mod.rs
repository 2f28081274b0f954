//! OpenCL C's built-in functions: their signatures, and what each call becomes in the IR.

mod emit;
mod names;
mod overloads;
#[cfg(feature = "execute")]
mod printf;
mod signature;
mod table;

pub use emit::emit_call;
pub use names::{CONSTANTS, Constant, TYPEDEFS, Typedef, is_builtin, names};
pub use overloads::{overloads, prototypes, requirement};
#[cfg(feature = "execute")]
pub use printf::{MAX_PRINTF_FIELD, format_printf};
pub use signature::*;
