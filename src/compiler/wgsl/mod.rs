//! The WGSL front end.

pub mod builtin;
pub mod link;
pub mod tree;
pub mod types;
pub mod value;
pub mod words;
