//! IR to WGSL.
