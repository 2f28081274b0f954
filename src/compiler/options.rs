//! The option string of `clBuildProgram`.
