//! A context: the devices among which objects may be shared, and the callbacks that hear of their commands.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::output::KernelOutput;
use crate::error::Error;
use crate::handle::{Device, Memory};
use clscope_compiler::diagnostic::LocatedDiagnostic;

/// A callback for each launch that prints, finds a fault or has a new diagnostic. Its second argument holds the
/// diagnostics that no earlier launch in the context had.
pub type Observer = Arc<dyn Fn(&KernelOutput, &[LocatedDiagnostic]) + Send + Sync>;

/// `pfn_notify`: a callback for the failure of a running command, which no call could return.
pub type ErrorObserver = Arc<dyn Fn(&Error) + Send + Sync>;

#[derive(Clone, Default)]
pub struct ContextOptions {
    /// `CL_CONTEXT_PROPERTIES`, as names and values. The value of `CL_CONTEXT_PLATFORM` is the caller's to check, as it
    /// alone knows how it spells handles.
    pub properties: Option<Vec<(u64, u64)>>,
    /// Whether kernels that run on the simulator are checked for faults.
    pub check: bool,
    /// Whether a launch that WebGPU cannot run goes to the simulator, as it does when the user named no device.
    pub may_simulate: bool,
    pub observer: Option<Observer>,
    pub on_error: Option<ErrorObserver>,
}

pub struct ContextObject {
    pub devices: Vec<Device>,
    pub options: ContextOptions,
    /// The text of each diagnostic that the observer has been given.
    pub observed: FxHashSet<String>,
    /// The buffers that have device addresses, with their names. Some may have been released.
    pub addresses: BTreeMap<u64, (Memory, String)>,
}
