//! The result of a launch. Its serialised form is the JSON of `clscope run --json`.
//!
//! [`Outcome`] is generic over how it holds a buffer: as bytes still being read, as [`Contents`], or as a typed array.

use std::collections::BTreeMap;

use clscope_base::sort::collect_ordered;
use serde::{Serialize, Serializer};

use super::expect::Tally;
use super::{Contents, Mark, Verdict};
use crate::backend::Trace;
use crate::cl::Finding;
use crate::compiler::diagnostic::LocatedDiagnostic;
use crate::report::DeviceName;

/// What a launch gave: the final contents of its buffers and images, its printed text and its time.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "LaunchResult", concrete(C = Contents)))]
#[serde(rename_all = "camelCase")]
pub struct Outcome<C = Contents> {
    /// The version of this format.
    #[cfg_attr(feature = "typescript", ts(type = "1"))]
    pub version: u32,
    /// The device that ran the launch. It is the simulator if WebGPU could not.
    pub device: DeviceName,
    /// For each argument, the contents of the `buffer` or `image` that it declares, or else null. Empty for a launch
    /// with `steps`.
    #[cfg_attr(feature = "typescript", ts(as = "Vec<Option<Contents>>"))]
    pub args: Arguments<C>,
    /// The contents of the launch's `buffers` and of CUDA's variables, by name, and of the buffers that pointers inside
    /// values lead to, by a path such as `A.elements`. Absent if there are none.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, BufferContents>"))]
    pub buffers: BTreeMap<String, C>,
    /// All that the kernels printed.
    pub printf: String,
    /// The time in all dispatches, in milliseconds. On the simulator it says nothing of a GPU.
    pub kernel_ms: f64,
    /// How many pieces of work `kernelMs` is the sum of. Present only if a long dispatch ran in slices.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub slices: Option<u32>,
    /// The warnings and notes of the build, the arguments and the run, each once.
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// The faults and slow patterns that the checker found, in `check` or for an `expect` that needs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub findings: Option<Vec<Finding>>,
    /// How the last dispatch used memory and lanes, from `check`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub trace: Option<Trace>,
    /// Why `check` ended the launch early, if a fault kept it from going on.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub stopped: Option<String>,
    /// How the result compares with `expect`, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub verdict: Option<Verdict>,
    /// With a `verdict`: how the launch fared on its own input, and on each of `expect.inputs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub marks: Option<Vec<Mark>>,
    /// The launch's own `guessed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub guessed: Option<Vec<String>>,
    /// What the checker counted, for a budget.
    #[serde(skip)]
    pub tally: Tally,
}

/// What each argument declares, in the order of the kernel's parameters.
#[derive(Debug)]
pub struct Arguments<C> {
    /// Present if the launch gives its arguments by name, as the result then does.
    pub names: Option<Vec<String>>,
    pub contents: Vec<Option<C>>,
}

impl<C> Default for Arguments<C> {
    fn default() -> Self {
        Self { names: None, contents: Vec::new() }
    }
}

impl<C> std::ops::Deref for Arguments<C> {
    type Target = [Option<C>];

    fn deref(&self) -> &[Option<C>] {
        &self.contents
    }
}

impl<C: Serialize> Serialize for Arguments<C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.names {
            Some(names) => serializer.collect_map(names.iter().zip(&self.contents)),
            None => self.contents.serialize(serializer),
        }
    }
}

impl<C> Outcome<C> {
    pub fn convert<D>(self, convert: impl Fn(C) -> D) -> Outcome<D> {
        let contents = self.args.contents.into_iter().map(|contents| contents.map(&convert));
        Outcome {
            args: Arguments { names: self.args.names, contents: contents.collect() },
            buffers: collect_ordered(self.buffers.into_iter().map(|(name, contents)| (name, convert(contents)))),
            version: self.version,
            device: self.device,
            printf: self.printf,
            kernel_ms: self.kernel_ms,
            slices: self.slices,
            diagnostics: self.diagnostics,
            findings: self.findings,
            trace: self.trace,
            stopped: self.stopped,
            verdict: self.verdict,
            guessed: self.guessed,
            marks: self.marks,
            tally: self.tally,
        }
    }
}
