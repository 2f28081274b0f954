//! Files as people save and paste them.

mod encoding;
mod pasted;

pub use encoding::{BinaryFile, decode};
pub use pasted::{artefact, imitated_ascii, is_unusual_space, json_fault, plain_output};
