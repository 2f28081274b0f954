//! The debugger. It observes one work-group of a launch on the simulator, with every statement and variable as the source
//! has them. All other groups take the simulator's usual path, unobserved.
//!
//! The simulator always does the same, so a *time*, which counts the group's steps, names a state. To step back is to
//! restore a checkpoint and run forward again.
//!
//! Each module uses only those before it:
//!
//! | Module | Job |
//! |---|---|
//! | `data`, `request`, `task` | What callers give and get; how long work pauses and is interrupted |
//! | `types`, `source` | The compiler's table of what the user wrote |
//! | `writers`, `lanes`, `history` | What is noted of the observed group: who wrote each byte, where each lane is, and checkpoints |
//! | `staging`, `progress` | The launch as dispatches and memories, and running those unobserved |
//! | `expression`, `points` | Reading and evaluating expressions; breakpoints and log points |
//! | `observation` | The observed group, at any of its times |
//! | `session` | The moves and the views |
//! | `debugger` | A session for a caller that must not block |

mod data;
mod debugger;
mod expression;
mod history;
mod lanes;
mod observation;
mod points;
mod progress;
mod request;
mod session;
mod source;
mod staging;
mod task;
mod types;
mod writers;

pub use self::data::*;
pub use self::debugger::{Answer, Debugger};
pub use self::request::*;
pub use self::session::Session;
pub use self::staging::Setup;

/// A global id.
type Id = [u64; 3];

fn invalid(message: impl Into<String>) -> clscope::cl::Error {
    clscope::cl::Error::new(clscope::cl::Code::INVALID_VALUE, message)
}
