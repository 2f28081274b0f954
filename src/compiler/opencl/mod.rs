//! The OpenCL C front end, from preprocessed tokens to IR.
