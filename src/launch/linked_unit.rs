//! An entry of a launch's `link`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::cl::{Files, Source};

/// A source of OpenCL C that is compiled by itself, and linked with the launch's program.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object with a `source`")]
pub(super) struct LinkedUnit {
    source: String,
    /// What diagnostics call `source`.
    file_name: Option<String>,
    /// Options, as for `clCompileProgram`.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>", optional))]
    pub options: String,
    /// The text of headers, by path.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, string>"))]
    includes: BTreeMap<String, String>,
}

impl LinkedUnit {
    /// `index` is its place in `link`.
    pub fn source(&self, index: usize, files: Option<Files>) -> Source {
        let file_name = self.file_name.clone().unwrap_or_else(|| format!("link{index}.cl"));
        Source { headers: self.includes.clone(), files, ..Source::named(self.source.clone(), Some(file_name), None) }
    }
}
