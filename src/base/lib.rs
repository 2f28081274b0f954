//! What every other crate may use: reading text files, and sorting.

pub mod sort;
pub mod text;
