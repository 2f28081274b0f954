//! The OpenCL object model.
