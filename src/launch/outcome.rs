//! The result of a launch. Its serialised form is the JSON of `clscope run --json`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::ser::{SerializeStruct, Serializer};

use crate::backend::Trace;
use crate::cl::{Finding, Number, Scalar};
use crate::compiler::diagnostic::LocatedDiagnostic;

/// `C` is how the contents of a buffer are held.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome<C = Contents> {
    pub version: u32,
    pub device: DeviceName,
    /// `None` for an argument that declares no buffer or image. Empty for a sequence.
    pub args: Vec<Option<C>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub buffers: BTreeMap<String, C>,
    pub printf: String,
    /// The sum over all dispatches.
    pub kernel_ms: f64,
    /// How many times `kernel_ms` adds up, if a long dispatch ran in slices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slices: Option<u32>,
    /// The warnings and notes of the build, the arguments and the run, each once.
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// Present if the launch was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings: Option<Vec<Finding>>,
    /// Of the last dispatch of a checked launch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// Why a checked launch ended early, after finding a fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct DeviceName {
    pub id: String,
    pub name: String,
}

#[derive(Debug)]
pub struct Contents {
    pub element: Scalar,
    pub bytes: Vec<u8>,
}

impl<C> Outcome<C> {
    pub fn convert<D>(self, convert: impl Fn(C) -> D) -> Outcome<D> {
        let Self { version, device, args, buffers, printf, kernel_ms, slices, diagnostics, findings, trace, stopped } =
            self;
        let args = args.into_iter().map(|contents| contents.map(&convert)).collect();
        let buffers = buffers.into_iter().map(|(name, contents)| (name, convert(contents))).collect();
        Outcome { version, device, args, buffers, printf, kernel_ms, slices, diagnostics, findings, trace, stopped }
    }
}

impl Contents {
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        self.element.decode(&self.bytes)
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
