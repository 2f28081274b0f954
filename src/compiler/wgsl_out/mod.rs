//! Translates one kernel to WGSL.

mod dispatch;
mod shader;
mod specialization;

pub use dispatch::*;
pub use shader::*;
pub use specialization::*;
