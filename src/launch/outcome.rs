//! The result of a launch. Its serialised form is the JSON of `clscope run --json`.
//!
//! [`Outcome`] is generic over how it holds a buffer: as bytes still being read, as [`Contents`], or as a typed array.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::ser::{SerializeStruct, Serializer};

use super::Verdict;
use crate::backend::Trace;
use crate::cl::{Finding, Number, Scalar};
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
    pub args: Vec<Option<C>>,
    /// The contents of the launch's `buffers`, by name. Absent if it has none.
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
    /// The faults and slow patterns that `check` found.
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
    /// How the result compares with the option `expect`, if that was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub verdict: Option<Verdict>,
}

/// The elements of a buffer or image after a launch. JavaScript gets `half`s in a `Float32Array`.
#[derive(Debug)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "BufferContents", type = "{ data: TypedArray }"))]
pub struct Contents {
    pub element: Scalar,
    pub bytes: Vec<u8>,
}

impl<C> Outcome<C> {
    pub fn convert<D>(self, convert: impl Fn(C) -> D) -> Outcome<D> {
        Outcome {
            args: self.args.into_iter().map(|contents| contents.map(&convert)).collect(),
            buffers: self.buffers.into_iter().map(|(name, contents)| (name, convert(contents))).collect(),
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
        }
    }
}

impl Contents {
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        self.element.decode(&self.bytes)
    }

    pub fn number(&self, index: usize) -> Option<Number> {
        self.element.decode(self.bytes.get(index.checked_mul(self.element.size())?..)?).next()
    }
}

impl Serialize for Contents {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Contents", 1)?;
        fields.serialize_field("data", &Elements(self))?;
        fields.end()
    }
}

struct Elements<'a>(&'a Contents);

impl Serialize for Elements<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.element {
            Scalar::Long | Scalar::ULong => serializer.collect_seq(self.0.numbers().map(|number| number.to_string())),
            _ => serializer.collect_seq(self.0.numbers()),
        }
    }
}
