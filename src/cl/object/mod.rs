//! The state of each kind of object, as plain data. Objects name each other by handle and cannot look one another up,
//! so a method here reads or changes only the object that it is called on.

pub mod binary;
pub mod built_kernel;
pub mod context;
pub mod device;
pub mod event;
pub mod image;
pub mod kernel;
pub mod memory;
pub mod output;
pub mod program;
pub mod queue;
pub mod sampler;
pub mod source;
