//! The platform's devices.

use std::sync::Arc;

use super::Runtime;
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Device, Platform};
use crate::object::device::{DeviceObject, EngineId};
use crate::require;
use clscope_backend::Backend;
use clscope_backend::simulator::Simulator;
use clscope_base::sort::sort_by_key;
use clscope_device::Profile;

impl Runtime {
    /// The device that answers as `profile` and runs on the simulator. Adding an equal profile gives the same device.
    pub fn add_model(&mut self, profile: Arc<Profile>) -> Result<Device> {
        let is_same = |device: &&Device| self.objects[**device].is_model && self.objects[**device].profile == profile;
        if let Some(device) = self.devices.iter().find(is_same) {
            return Ok(*device);
        }
        let engine = self.simulator();
        self.add_device(DeviceObject { profile, engine, is_model: true })
    }

    /// Sets how many steps the simulator allows a work-group. It must come before the first model is added.
    pub fn set_step_budget(&mut self, steps: u64) {
        self.step_budget = Some(steps);
    }

    /// Makes the models run on `backend` in place of a simulator. It must come before the first model is added.
    pub fn replace_simulator(&mut self, backend: Box<dyn Backend>) {
        self.simulator = Some(self.scheduler.engines.add(backend, self.scheduler.clock));
    }

    /// A device with a back end of its own.
    pub fn add_live_device(&mut self, profile: Arc<Profile>, backend: Box<dyn Backend>) -> Result<Device> {
        let engine = self.scheduler.engines.add(backend, self.scheduler.clock);
        self.add_device(DeviceObject { profile, engine, is_model: false })
    }

    /// Puts a device first among the platform's.
    pub fn make_default(&mut self, device: Device) {
        sort_by_key(&mut self.devices, |other| *other != device);
    }

    /// `clGetDeviceIDs`. The default device is the first.
    pub fn devices(&self, platform: Platform, device_type: u64) -> Result<Vec<Device>> {
        self.objects.get(platform)?;
        const TYPES: u64 = (DEVICE_TYPE_CUSTOM << 1) - 1;
        require!(
            device_type == DEVICE_TYPE_ALL || (device_type != 0 && device_type & !TYPES == 0),
            INVALID_DEVICE_TYPE,
            "{device_type:#x} is not a combination of the CL_DEVICE_TYPE_* constants"
        );
        let type_of = |device: Device| {
            let default = if device == self.devices[0] { DEVICE_TYPE_DEFAULT } else { 0 };
            self.objects[device].reported("CL_DEVICE_TYPE") & !DEVICE_TYPE_DEFAULT | default
        };
        let devices: Vec<_> =
            self.devices.iter().copied().filter(|device| type_of(*device) & device_type != 0).collect();
        require!(!devices.is_empty(), DEVICE_NOT_FOUND, "no device has the type {device_type:#x}");
        Ok(devices)
    }

    pub fn profile(&self, device: Device) -> Result<&Arc<Profile>> {
        Ok(&self.objects.get(device)?.profile)
    }

    fn add_device(&mut self, device: DeviceObject) -> Result<Device> {
        let device = self.objects.insert(device, None)?;
        self.devices.push(device);
        Ok(device)
    }

    /// The one simulator, which all models share so that memory need not move between them.
    pub(super) fn simulator(&mut self) -> EngineId {
        *self.simulator.get_or_insert_with(|| {
            let simulator = self.step_budget.map_or_else(Simulator::new, Simulator::with_step_budget);
            self.scheduler.engines.add(Box::new(simulator), self.scheduler.clock)
        })
    }
}
