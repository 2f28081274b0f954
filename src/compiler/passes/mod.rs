//! Rewrites of the IR. Each pass is deterministic, runs through an `ir::Pipeline`, which verifies its output, and has
//! an example in `tests/passes/snapshots`.
//!
//! | Job | Modules |
//! |---|---|
//! | Give a front end's output the IR's shape | `gotos`, `visibility` |
//! | Optimise (`optimize` has the order) | `inline`, `promote`, `simplify`, `dead_code`, `unroll` |
//! | Prepare for WGSL | `narrow_doubles`, `collectives`, `barriers` |
//! | Parts of those passes | `slots` (of `promote`), `algebra` and `regions` (of `simplify`), `copy`, `extract` |
//! | Predict for a report what the passes will do | `synchronization` |

mod algebra;
mod barriers;
mod collectives;
mod copy;
mod dead_code;
mod extract;
mod gotos;
mod inline;
mod narrow_doubles;
mod optimize;
mod promote;
mod regions;
mod simplify;
mod slots;
mod synchronization;
mod unroll;
mod visibility;

pub use barriers::converge_barriers;
pub use collectives::emulate_collectives;
pub use copy::Copier;
pub use dead_code::remove_dead_code;
pub use extract::{extract_kernel, remove_unreachable};
pub use gotos::remove_gotos;
pub use inline::{Inlining, MAX_INLINED_DEPTH, MAX_INLINED_SIZE, inline_all_calls, inline_call};
pub use narrow_doubles::{narrow_doubles, narrow_doubles_in};
pub use optimize::{
    MAX_ANALYZED_SIZE, Plan, clean_up, clean_up_module, clean_up_passes, optimize, optimize_for_analysis,
};
pub use promote::promote;
pub use simplify::{Facts, simplify};
pub use synchronization::Synchronization;
pub use unroll::{Unrolling, iterations, unroll};
pub use visibility::restore_visibility;
