//! Facts about the IR. An analysis borrows the IR and returns a side table.

mod calls;
mod graph;
mod uniformity;
mod workload;

pub use calls::{CallOrder, call_order};
pub(crate) use graph::Graph;
pub use uniformity::{Uniformity, Varies, varies_in_hardware, varies_in_wgsl};
pub use workload::Workload;
