//! What every other crate may use: reading text files and JSON, and sorting.

pub mod json;
pub mod sort;
pub mod text;
