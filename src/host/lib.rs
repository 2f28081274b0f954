//! Runs a whole CUDA program: its host code on a machine of our own, and its kernels through the object model.
//!
//! - The program reaches only its own memory, its arguments, its input and the files that it is given.
//! - Nothing blocks. [`Run::advance`] does a moment's work, and says what it is waiting for.
//! - Whatever the program does ends in an [`Outcome`], never in a panic.
//!
//! Each module uses only those before it:
//!
//! | Modules | Hold |
//! |---|---|
//! | `limits`, `stop`, `mistakes`, `console`, `clock`, `record` | Plain state |
//! | `memory` | The address space, and what is wrong with an access |
//! | `libc` | The C library's primitives |
//! | `code`, `machine` | Host IR as steps, and taking them |
//! | `cuda` | The primitives of CUDA's runtime |
//! | `library`, `missing` | The headers over the primitives; the libraries that have none |
//! | `load`, `outcome`, `run` | A run from start to end |

mod clock;
mod code;
mod console;
mod cuda;
mod libc;
pub mod library;
pub mod limits;
mod load;
mod machine;
mod memory;
mod missing;
mod mistakes;
mod outcome;
mod record;
mod run;
mod stop;

pub use console::Output;
pub use cuda::Captured;
pub use outcome::Outcome;
pub use record::*;
pub use run::{Options, Run, State};
