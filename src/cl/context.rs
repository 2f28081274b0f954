//! Contexts: the devices among which objects may be shared.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::constants::*;
use super::device::DeviceObject;
use super::{Context, Device, Error, KernelOutput, Result, Runtime, error, require};
use clscope_compiler::diagnostic::LocatedDiagnostic;

/// Is told of each launch that prints or finds something, or has diagnostics that are new to the context, which come
/// second. It is called as a callback.
pub type Observer = Arc<dyn Fn(&KernelOutput, &[LocatedDiagnostic]) + Send + Sync>;

/// `pfn_notify`. It is called as a callback, with each failure that no call could return: that of a running command.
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

pub(super) struct ContextObject {
    pub devices: Vec<Device>,
    pub options: ContextOptions,
    /// The text of each diagnostic that the observer has been given.
    pub observed: FxHashSet<String>,
}

impl Runtime {
    /// `clCreateContext`
    pub fn create_context(&mut self, devices: &[Device], options: ContextOptions) -> Result<Context> {
        check_properties(options.properties.as_deref().unwrap_or_default())?;
        require!(!devices.is_empty(), INVALID_VALUE, "a context needs at least one device");
        devices.iter().try_for_each(|device| self.objects.get(*device).map(drop))?;
        self.objects.insert(ContextObject { devices: distinct(devices), options, observed: FxHashSet::default() }, None)
    }

    /// The devices of a context that is known to be alive.
    pub(super) fn devices_of(&self, context: Context) -> impl Iterator<Item = &DeviceObject> {
        self.objects[context].devices.iter().map(|device| &self.objects[*device])
    }

    /// The most that any of a context's devices reports for a limit.
    pub(super) fn largest_limit(&self, context: Context, query: &str) -> u64 {
        self.devices_of(context).map(|device| device.reported(query)).max().unwrap_or(0)
    }

    /// `device` if it is one of `devices`; if it is absent, the only one. `owner` is what has those devices.
    pub(super) fn choose_device(&self, device: Option<Device>, devices: &[Device], owner: &str) -> Result<Device> {
        let ids = || devices.iter().map(|device| self.objects[*device].id()).collect::<Vec<_>>().join(", ");
        match (device, devices) {
            (None, [only]) => Ok(*only),
            (None, _) => Err(error!(INVALID_DEVICE, "the {owner} has several devices ({}); name one", ids())),
            (Some(device), _) => {
                let id = self.objects.get(device)?.id();
                require!(devices.contains(&device), INVALID_DEVICE, "{id} is not a device of the {owner} ({})", ids());
                Ok(device)
            }
        }
    }

    /// `chosen` without repeats, if all are among `devices`; if it is empty, all of those.
    pub(super) fn choose_devices(&self, chosen: &[Device], devices: &[Device], owner: &str) -> Result<Vec<Device>> {
        chosen.iter().try_for_each(|device| self.choose_device(Some(*device), devices, owner).map(drop))?;
        Ok(distinct(if chosen.is_empty() { devices } else { chosen }))
    }
}

fn distinct(devices: &[Device]) -> Vec<Device> {
    let firsts = devices.iter().enumerate().filter(|(index, device)| !devices[..*index].contains(device));
    firsts.map(|(_, device)| *device).collect()
}

fn check_properties(properties: &[(u64, u64)]) -> Result<()> {
    for (index, &(name, value)) in properties.iter().enumerate() {
        let is_known = name == CONTEXT_PLATFORM || (name == CONTEXT_INTEROP_USER_SYNC && value <= 1);
        require!(is_known, INVALID_PROPERTY, "{name:#x} with the value {value:#x} is not a property of a context");
        let is_repeated = properties[..index].iter().any(|(earlier, _)| *earlier == name);
        require!(!is_repeated, INVALID_PROPERTY, "the property {name:#x} is given twice");
    }
    Ok(())
}
