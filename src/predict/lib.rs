//! Predicts how long a kernel takes on a model of a GPU, without running more than a sample of it.
//!
//! | Module | Job |
//! |---|---|
//! | `code` | What a vendor's compiler would emit, and a slice of the kernel that can count it |
//! | `sampling` | Runs a few work-groups of that slice on the simulator, with their loops cut short |
//! | [`counts`], [`dispatch`] | What they find, as numbers |
//! | [`architecture`], `caches`, [`timing`] | The formula that turns counts into a time |
//! | `causes`, `explain`, `predictor` | The same again without each waste, and the result in words |
//!
//! `docs/time.md` describes the model for users.

pub mod architecture;
mod caches;
mod causes;
mod code;
mod copies;
pub mod counts;
pub mod dispatch;
mod explain;
mod predictor;
mod result;
mod sampling;
pub mod timing;

pub use clscope_backend::simulator::sample::Buffers;
pub use copies::{Copy, copy_ms};
pub use predictor::{Predictor, can_predict, predict_dispatch};
pub use result::*;
