//! Why a call of the runtime does not succeed.

use crate::stop::Stop;
use clscope::cl;

/// The values of `cudaError_t` that the runtime gives. `library/cuda/errors.h` has their texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    InvalidValue = 1,
    MemoryAllocation = 2,
    InvalidPitchValue = 12,
    InvalidSymbol = 13,
    InvalidChannelDescriptor = 20,
    InvalidMemcpyDirection = 21,
    InvalidDeviceFunction = 98,
    InvalidDevice = 101,
    InvalidResourceHandle = 400,
    NotReady = 600,
    IllegalAddress = 700,
    LaunchOutOfResources = 701,
    Assert = 710,
    LaunchFailure = 719,
}

impl Code {
    /// An error that a header has found by itself.
    pub fn of_header(value: u64) -> Self {
        let known = [Code::InvalidDevice, Code::InvalidChannelDescriptor, Code::InvalidMemcpyDirection];
        known.into_iter().find(|&code| code as u64 == value).unwrap_or(Code::InvalidValue)
    }

    pub fn name(self) -> String {
        format!("cudaError{self:?}")
    }
}

pub enum Failure {
    /// The call returns this, and the program goes on.
    Code(Code),
    Stop(Stop),
}

pub type Status<T = ()> = Result<T, Failure>;

impl From<Code> for Failure {
    fn from(code: Code) -> Self {
        Self::Code(code)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// The runtime has checked what CUDA checks, so what the object model still refuses is past a limit of ours.
impl From<cl::Error> for Stop {
    fn from(error: cl::Error) -> Self {
        Stop::limit(error.message)
    }
}

impl From<cl::Error> for Failure {
    fn from(error: cl::Error) -> Self {
        Self::Stop(error.into())
    }
}
