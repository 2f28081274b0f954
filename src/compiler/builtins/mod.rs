//! OpenCL C's built-in functions.
//!
//! | Step | Module |
//! |---|---|
//! | The names and generic prototypes | `table`, searched by `names` |
//! | The checker gets the [`Signature`]s of one name, for one device | `overloads` |
//! | Lowering turns a call into IR: a few operations, or an `Op::Builtin` | `emit` |
//! | Before a kernel runs, each `Op::Builtin` becomes a call of a function that is written in OpenCL C | `library` |
//!
//! `printf` formats a kernel's output on the host.

mod emit;
mod library;
mod names;
mod overloads;
mod printf;
mod signature;
mod table;

pub use emit::emit_call;
pub use library::{Arithmetic, SHADER_FMA, SHADER_SAMPLE, link, link_for, soften_doubles};
pub use names::{CONSTANTS, Constant, TYPEDEFS, Typedef, expand as expand_names, is_builtin, names};
pub(crate) use overloads::KnownOverloads;
pub use overloads::{overloads, prototypes, requirement};
pub use printf::{FormatArguments, format_arguments, format_printf, format_printf_reading, printf_reads_memory};
pub use signature::*;

/// The most text that one dispatch, or all those of a launch, may print.
pub const MAX_PRINTF_TEXT_BYTES: usize = 64 << 20;
