//! Does for loops what a native driver does by itself, and cannot behind a browser's guards.
//!
//! Tint counts the iterations of nearly every loop in 64 bits, so that none is endless, and every load has a bounds test.
//! A driver then neither unrolls the loop nor moves a load out of it.
//!
//! | Module | Job |
//! |---|---|
//! | `counted` | Finds a loop's counter, and how often the loop runs |
//! | `full` | Unrolls short loops wholly |
//! | `private_arrays` | Turns small private arrays into values, by unrolling the loops that index them |
//! | `hoist` | Moves the loads that do not vary out of a loop |
//! | `partial` | Unrolls the remaining small loops in part |

mod counted;
mod full;
mod hoist;
mod partial;
mod private_arrays;

pub use full::unroll_fully;
pub use hoist::hoist_loads;
pub use partial::unroll_partly;
pub use private_arrays::free_private_arrays;
