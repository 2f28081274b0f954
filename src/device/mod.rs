//! Devices as data, and what a kernel would use on each.
