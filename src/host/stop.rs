//! Why a program cannot take its next step, for now or for good.

use clscope::backend::FindingKind;
use clscope::compiler::source::Span;

use crate::memory::BlockId;

pub type Attempt<T> = Result<T, Stop>;

/// After `Device`, `Fetch` or `Input`, the same step is taken again, so it must not have had an effect yet.
#[derive(Debug)]
pub enum Stop {
    /// The device must finish its commands.
    Device,
    /// Kernels may have changed this block, so it must be read from the device.
    Fetch(BlockId),
    /// Standard input has run out, and may go on.
    Input,
    Exit(u8),
    Crash(Box<Crash>),
}

/// The numbers are Linux's. A shell reports the status 128 plus the number.
#[derive(Clone, Copy, Debug)]
pub enum Signal {
    Abort = 6,
    Arithmetic = 8,
    Kill = 9,
    Segmentation = 11,
}

#[derive(Debug)]
pub struct Crash {
    pub signal: Signal,
    /// Present if a check counts it as a finding.
    pub kind: Option<FindingKind>,
    pub message: String,
    pub notes: Vec<(Span, String)>,
}

impl Signal {
    pub fn exit_code(self) -> u8 {
        128 + self as u8
    }
}

impl Stop {
    pub fn crash(signal: Signal, kind: Option<FindingKind>, message: String, notes: Vec<(Span, String)>) -> Self {
        Self::Crash(Box::new(Crash { signal, kind, message, notes }))
    }

    /// The program is past one of our limits, or needs what we lack.
    pub fn limit(message: impl Into<String>) -> Self {
        Self::crash(Signal::Kill, None, message.into(), Vec::new())
    }
}
