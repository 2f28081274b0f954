//! The `clGet*Info` queries that follow from a profile or a kernel, as tables.
//!
//! Each row has its C name, its code, its type and how to answer it. The object model adds the rows that return
//! handles, and the size protocol; the report, clinfo's forms and the docs walk the same rows.

mod answer;
mod argument;
mod device;
mod device_rules;
mod device_table;
mod kernel;
mod names;
mod platform;

pub(super) use answer::hex;
pub use answer::{Answer, Type};
pub use argument::{ARGUMENT_QUERIES, ArgumentQuery};
pub use device::{DeviceQuery, Style};
pub(super) use device_rules::{GPU, generation};
pub use device_table::DEVICE_QUERIES;
pub use kernel::{Call, Input, KERNEL_QUERIES, KernelQuery, Question};
pub use names::{Name, Names, enumerants};
pub use platform::{ICD_SUFFIX, PLATFORM_QUERIES, PlatformQuery};
