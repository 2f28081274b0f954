//! Program binaries: a magic string, a little-endian version, then the translation units as JSON.
//!
//! They hold source, not IR. So one stays valid across releases and devices, and a damaged one meets the compiler's
//! checks instead of reaching a back end.

use serde::{Deserialize, Serialize};

use super::source::Unit;
use crate::enumerants::*;
use crate::error::Result;
use crate::{error, require};

const MAGIC: &[u8] = b"CLSCOPE\0";
const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Binary {
    pub(crate) kind: BinaryKind,
    /// At least one.
    pub(crate) units: Vec<Unit>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum BinaryKind {
    Object,
    Library,
    Executable,
}

impl BinaryKind {
    pub fn constant(self) -> u32 {
        match self {
            BinaryKind::Object => PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            BinaryKind::Library => PROGRAM_BINARY_TYPE_LIBRARY,
            BinaryKind::Executable => PROGRAM_BINARY_TYPE_EXECUTABLE,
        }
    }
}

impl Binary {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let body = serde_json::to_vec(self).expect("strings and maps of strings are JSON");
        [MAGIC, &VERSION.to_le_bytes(), &body].concat()
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        require!(!bytes.is_empty(), INVALID_VALUE, "the binary is empty");
        let Some((version, body)) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
            return Err(error!(
                INVALID_BINARY,
                "this is not a binary from clscope's CL_PROGRAM_BINARIES; build from source"
            ));
        };
        let version = u32::from_le_bytes(*version);
        require!(
            version == VERSION,
            INVALID_BINARY,
            "the binary has version {version}, and this release reads {VERSION}"
        );
        let binary: Self =
            serde_json::from_slice(body).map_err(|reason| error!(INVALID_BINARY, "the binary is damaged: {reason}"))?;
        require!(!binary.units.is_empty(), INVALID_BINARY, "the binary is damaged: it has no code");
        Ok(binary)
    }
}
