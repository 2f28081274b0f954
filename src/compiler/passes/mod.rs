//! Rewrites of the IR.
