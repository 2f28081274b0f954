//! Why a call failed: OpenCL's code, and what to change.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use clscope_backend::{Failure, FailureKind};
use clscope_compiler::diagnostic::LocatedDiagnostic;
use clscope_device::LaunchError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// The places in the source that explain a failed build or launch.
    pub diagnostics: Vec<LocatedDiagnostic>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), diagnostics: Vec::new() }
    }

    pub fn with_diagnostics(self, diagnostics: Vec<LocatedDiagnostic>) -> Self {
        Self { diagnostics, ..self }
    }

    /// The failure of a build for `device`, whose message quotes the first error among `diagnostics`.
    pub fn of_build(code: Code, device: &str, diagnostics: Vec<LocatedDiagnostic>) -> Self {
        let mut errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let first = errors.next().map(|it| format!(": {}:{}:{}: {}", it.file, it.line, it.column, it.message));
        let others = match errors.count() {
            0 => String::new(),
            1 => " (and 1 more error)".to_owned(),
            count => format!(" (and {count} more errors)"),
        };
        let message = format!("the program does not build for {device}{}{others}", first.unwrap_or_default());
        Self { code, message, diagnostics }
    }

    /// Says where the error arose, in front of its message.
    pub fn within(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Error", 4)?;
        fields.serialize_field("code", &self.code.value())?;
        fields.serialize_field("name", self.code.name())?;
        fields.serialize_field("message", &self.message)?;
        fields.serialize_field("diagnostics", &self.diagnostics)?;
        fields.end()
    }
}

/// An [`Error`] from the name of its [`Code`] and a format string.
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error::new($crate::Code::$code, format!($($message)+))
    };
}

/// Returns an [`error!`] unless a rule holds.
#[macro_export]
macro_rules! require {
    ($rule:expr, $($error:tt)+) => {
        let holds: bool = $rule;
        if !holds {
            return Err($crate::error!($($error)+).into());
        }
    };
}

/// One of OpenCL's error codes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code(i32);

impl Code {
    pub fn value(self) -> i32 {
        self.0
    }

    /// The name in C, such as `CL_INVALID_KERNEL`.
    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, code)| *code == self).map_or("", |(name, _)| name)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == name).map(|(_, code)| *code)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

macro_rules! codes {
    ($($name:ident = $value:literal,)*) => {
        impl Code {
            $(pub const $name: Code = Code($value);)*

            pub const ALL: &[(&str, Code)] = &[$((concat!("CL_", stringify!($name)), Code::$name)),*];
        }
    };
}

codes! {
    DEVICE_NOT_FOUND = -1,
    DEVICE_NOT_AVAILABLE = -2,
    COMPILER_NOT_AVAILABLE = -3,
    MEM_OBJECT_ALLOCATION_FAILURE = -4,
    OUT_OF_RESOURCES = -5,
    OUT_OF_HOST_MEMORY = -6,
    PROFILING_INFO_NOT_AVAILABLE = -7,
    MEM_COPY_OVERLAP = -8,
    IMAGE_FORMAT_MISMATCH = -9,
    IMAGE_FORMAT_NOT_SUPPORTED = -10,
    BUILD_PROGRAM_FAILURE = -11,
    MAP_FAILURE = -12,
    MISALIGNED_SUB_BUFFER_OFFSET = -13,
    EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = -14,
    COMPILE_PROGRAM_FAILURE = -15,
    LINKER_NOT_AVAILABLE = -16,
    LINK_PROGRAM_FAILURE = -17,
    DEVICE_PARTITION_FAILED = -18,
    KERNEL_ARG_INFO_NOT_AVAILABLE = -19,
    INVALID_VALUE = -30,
    INVALID_DEVICE_TYPE = -31,
    INVALID_PLATFORM = -32,
    INVALID_DEVICE = -33,
    INVALID_CONTEXT = -34,
    INVALID_QUEUE_PROPERTIES = -35,
    INVALID_COMMAND_QUEUE = -36,
    INVALID_HOST_PTR = -37,
    INVALID_MEM_OBJECT = -38,
    INVALID_IMAGE_FORMAT_DESCRIPTOR = -39,
    INVALID_IMAGE_SIZE = -40,
    INVALID_SAMPLER = -41,
    INVALID_BINARY = -42,
    INVALID_BUILD_OPTIONS = -43,
    INVALID_PROGRAM = -44,
    INVALID_PROGRAM_EXECUTABLE = -45,
    INVALID_KERNEL_NAME = -46,
    INVALID_KERNEL_DEFINITION = -47,
    INVALID_KERNEL = -48,
    INVALID_ARG_INDEX = -49,
    INVALID_ARG_VALUE = -50,
    INVALID_ARG_SIZE = -51,
    INVALID_KERNEL_ARGS = -52,
    INVALID_WORK_DIMENSION = -53,
    INVALID_WORK_GROUP_SIZE = -54,
    INVALID_WORK_ITEM_SIZE = -55,
    INVALID_GLOBAL_OFFSET = -56,
    INVALID_EVENT_WAIT_LIST = -57,
    INVALID_EVENT = -58,
    INVALID_OPERATION = -59,
    INVALID_GL_OBJECT = -60,
    INVALID_BUFFER_SIZE = -61,
    INVALID_MIP_LEVEL = -62,
    INVALID_GLOBAL_WORK_SIZE = -63,
    INVALID_PROPERTY = -64,
    INVALID_IMAGE_DESCRIPTOR = -65,
    INVALID_COMPILER_OPTIONS = -66,
    INVALID_LINKER_OPTIONS = -67,
    INVALID_DEVICE_PARTITION_COUNT = -68,
    INVALID_PIPE_SIZE = -69,
    INVALID_DEVICE_QUEUE = -70,
    INVALID_SPEC_ID = -71,
    MAX_SIZE_RESTRICTION_EXCEEDED = -72,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let code = match failure.kind {
            FailureKind::OutOfMemory => Code::MEM_OBJECT_ALLOCATION_FAILURE,
            FailureKind::Unsupported => Code::INVALID_PROGRAM_EXECUTABLE,
            FailureKind::Resources | FailureKind::Cancelled => Code::OUT_OF_RESOURCES,
        };
        Error::new(code, failure.message)
    }
}

impl From<LaunchError> for Error {
    fn from(error: LaunchError) -> Self {
        Error::new(Code::from_name(error.name).unwrap_or(Code::OUT_OF_RESOURCES), error.message)
    }
}
