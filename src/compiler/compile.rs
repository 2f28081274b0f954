//! The way in: source text to IR and diagnostics.

use serde::{Deserialize, Serialize};

use super::diagnostic::Diagnostic;
use super::ir::Module;
use super::source::SourceMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    OpenCl,
    Wgsl,
}

/// The files that `#include` can reach. The compiler does no I/O of its own.
pub trait Includes {
    /// The bytes at `path`, which uses forward slashes, or `None` if there is no such file.
    fn read(&self, path: &str) -> Option<Vec<u8>>;
}

impl<F: Fn(&str) -> Option<Vec<u8>>> Includes for F {
    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self(path)
    }
}

pub struct Input<'a> {
    pub source: &'a str,
    pub file_name: &'a str,
    /// Detected from the name and the text when absent.
    pub language: Option<Language>,
    /// The option string of `clBuildProgram`.
    pub options: &'a str,
    pub includes: &'a dyn Includes,
}

impl<'a> Input<'a> {
    /// A source with no options and no headers.
    pub fn new(source: &'a str) -> Self {
        Self { source, file_name: "kernel.cl", language: None, options: "", includes: &|_: &str| None }
    }
}

#[derive(Debug)]
pub struct Compilation {
    pub language: Language,
    /// The main file is the first one.
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    /// Present exactly when no diagnostic is an error. It is unoptimised and has no `goto`.
    pub module: Option<Module>,
}
