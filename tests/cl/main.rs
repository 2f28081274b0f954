//! The object model and launches, on the simulator. Expected codes are those of the OpenCL 3.0 API specification.

mod buffers;
mod events;
mod generated;
mod images;
mod kernel_queries;
mod kernels;
mod launch_errors;
mod launches;
mod lifetime;
mod programs;
mod queries;
mod support;
mod wgsl;
