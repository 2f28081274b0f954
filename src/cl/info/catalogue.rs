//! The list of all queries, whichever call takes them.

use super::rows::{BUILD, CONTEXT, DEVICE, EVENT, IMAGE, KERNEL, MEMORY, PROFILING, PROGRAM, QUEUE, Query, SAMPLER};
use crate::error;
use crate::error::Error;
use clscope_device::query::{ARGUMENT_QUERIES, Call, DEVICE_QUERIES, DeviceQuery, KERNEL_QUERIES, PLATFORM_QUERIES};

pub(super) const ARGUMENT_CALL: &str = "clGetKernelArgInfo";

/// Queries that exist but have no answer for any kernel of ours, and why.
pub(super) const REFUSED: [(Query, &str); 1] = [(
    Query { call: "clGetKernelWorkGroupInfo", name: "CL_KERNEL_GLOBAL_WORK_SIZE", code: 0x11B5 },
    "only a built-in kernel or a custom device has a CL_KERNEL_GLOBAL_WORK_SIZE",
)];

/// Every query of every call.
pub fn queries() -> Vec<Query> {
    let query = |call, name, code| Query { call, name, code };
    let mut all = Vec::new();
    all.extend(PLATFORM_QUERIES.iter().map(|row| query("clGetPlatformInfo", row.name, row.code)));
    all.extend(device_rows().map(|row| query(DEVICE.call, row.name, row.code)));
    all.extend(DEVICE.queries().chain(CONTEXT.queries()).chain(QUEUE.queries()).chain(MEMORY.queries()));
    all.extend(IMAGE.queries().chain(SAMPLER.queries()).chain(PROGRAM.queries()).chain(BUILD.queries()));
    all.extend(KERNEL.queries());
    all.extend(KERNEL_QUERIES.iter().map(|row| query(row.call.c_name(), row.name, row.code)));
    all.extend(REFUSED.iter().map(|(query, _)| *query));
    all.extend(ARGUMENT_QUERIES.iter().map(|row| query(ARGUMENT_CALL, row.name, row.code)));
    all.extend(EVENT.queries().chain(PROFILING.queries()));
    all
}

/// clinfo lists a kernel's query among a device's, and so does `DEVICE_QUERIES`. These are the rest.
pub(super) fn device_rows() -> impl Iterator<Item = &'static DeviceQuery> + Clone {
    DEVICE_QUERIES.iter().filter(|row| !row.name.starts_with("CL_KERNEL_"))
}

/// The error for a name that `call` does not take.
pub(super) fn unknown(call: &str, name: u32) -> Error {
    // AMD's codes are so small that any slip would seem to be one of them.
    match queries().into_iter().find(|query| query.code == name && query.call != Call::Amd.c_name()) {
        Some(query) => error!(INVALID_VALUE, "{} is a query of {}, not of {call}", query.name, query.call),
        None => error!(INVALID_VALUE, "{name:#x} is not a query of {call}"),
    }
}
