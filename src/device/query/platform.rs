//! `clGetPlatformInfo`. There is one platform, and every device is on it.

use super::answer::version;
use super::{Answer, Type};

/// What tools such as clinfo tag the platform's devices with.
pub const ICD_SUFFIX: &str = "CLSCOPE";
const EXTENSION: &str = "cl_khr_icd";

pub struct PlatformQuery {
    pub name: &'static str,
    pub code: u32,
    pub ty: Type,
    /// What clinfo shows to people.
    pub label: &'static str,
    getter: fn() -> Answer,
}

impl PlatformQuery {
    pub fn answer(&self) -> Answer {
        (self.getter)()
    }
}

const fn row(name: &'static str, code: u32, ty: Type, label: &'static str, getter: fn() -> Answer) -> PlatformQuery {
    PlatformQuery { name, code, ty, label, getter }
}

fn text(text: &str) -> Answer {
    Answer::Text(text.to_owned())
}

/// In clinfo's order.
#[rustfmt::skip]
pub static PLATFORM_QUERIES: &[PlatformQuery] = &[
    row("CL_PLATFORM_NAME", 0x0902, Type::Text, "Platform Name", || text("clscope")),
    row("CL_PLATFORM_VENDOR", 0x0903, Type::Text, "Platform Vendor", || text("The clscope project")),
    row("CL_PLATFORM_VERSION", 0x0901, Type::Text, "Platform Version",
        || text(concat!("OpenCL 3.0 clscope ", env!("CARGO_PKG_VERSION")))),
    row("CL_PLATFORM_PROFILE", 0x0900, Type::Text, "Platform Profile", || text("FULL_PROFILE")),
    row("CL_PLATFORM_EXTENSIONS", 0x0904, Type::Text, "Platform Extensions", || text(EXTENSION)),
    row("CL_PLATFORM_EXTENSIONS_WITH_VERSION", 0x0907, Type::NameVersions, "Platform Extensions with Version",
        || Answer::NameVersions(vec![(EXTENSION.to_owned(), version(100))])),
    row("CL_PLATFORM_NUMERIC_VERSION", 0x0906, Type::Version, "Platform Numeric Version",
        || Answer::Uint(version(300))),
    row("CL_PLATFORM_ICD_SUFFIX_KHR", 0x0920, Type::Text, "Platform Extensions function suffix", || text(ICD_SUFFIX)),
    row("CL_PLATFORM_HOST_TIMER_RESOLUTION", 0x0905, Type::Ulong, "Platform Host timer resolution",
        || Answer::Ulong(0)),
];
