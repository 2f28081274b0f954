//! Look-ups that many calls share, each with the error for an object that does not suit.

use super::Table;
use crate::error::Result;
use crate::handle::{Context, Device, Memory, Queue};
use crate::object::device::DeviceObject;
use crate::object::image::Image;
use crate::object::memory::MemoryObject;
use crate::object::queue::QueueObject;
use crate::{error, require};

impl Table {
    /// The devices of a context that is known to be alive.
    pub fn devices_of(&self, context: Context) -> impl Iterator<Item = &DeviceObject> {
        self[context].devices.iter().map(|device| &self[*device])
    }

    /// The most that any of a context's devices reports for a limit.
    pub fn largest_limit(&self, context: Context, query: &str) -> u64 {
        self.devices_of(context).map(|device| device.reported(query)).max().unwrap_or(0)
    }

    /// Checks that `device` is among `devices`, or takes the only one if none is given. `owner` names, for messages,
    /// the object that has those devices.
    pub fn choose_device(&self, device: Option<Device>, devices: &[Device], owner: &str) -> Result<Device> {
        let ids = || devices.iter().map(|device| self[*device].id()).collect::<Vec<_>>().join(", ");
        match (device, devices) {
            (None, [only]) => Ok(*only),
            (None, _) => Err(error!(INVALID_DEVICE, "the {owner} has several devices ({}); name one", ids())),
            (Some(device), _) => {
                let id = self.get(device)?.id();
                require!(devices.contains(&device), INVALID_DEVICE, "{id} is not a device of the {owner} ({})", ids());
                Ok(device)
            }
        }
    }

    /// Checks that each of `chosen` is among `devices`, and drops repeats. An empty list chooses all.
    pub fn choose_devices(&self, chosen: &[Device], devices: &[Device], owner: &str) -> Result<Vec<Device>> {
        chosen.iter().try_for_each(|device| self.choose_device(Some(*device), devices, owner).map(drop))?;
        Ok(distinct(if chosen.is_empty() { devices } else { chosen }))
    }

    pub fn buffer(&self, buffer: Memory) -> Result<&MemoryObject> {
        let object = self.get(buffer)?;
        require!(object.image.is_none(), INVALID_MEM_OBJECT, "this call takes a buffer, but was given an image");
        Ok(object)
    }

    pub fn check_alignment(&self, memory: &MemoryObject, device: Device) -> Result<()> {
        if memory.offset == 0 {
            return Ok(());
        }
        let (device, origin) = (&self[device], memory.offset);
        let alignment = (device.reported("CL_DEVICE_MEM_BASE_ADDR_ALIGN") / 8).max(1);
        require!(
            origin.is_multiple_of(alignment),
            MISALIGNED_SUB_BUFFER_OFFSET,
            "a sub-buffer on {} must start at a multiple of {alignment} bytes, not at {origin}",
            device.id()
        );
        Ok(())
    }

    pub fn image(&self, image: Memory) -> Result<(&MemoryObject, Image)> {
        let object = self.get(image)?;
        let image = object
            .image
            .ok_or_else(|| error!(INVALID_MEM_OBJECT, "this call takes an image, but was given a buffer"))?;
        Ok((object, image))
    }

    pub fn require_images(&self, context: Context) -> Result<()> {
        let supported = self.largest_limit(context, "CL_DEVICE_IMAGE_SUPPORT") != 0;
        require!(supported, INVALID_OPERATION, "no device of this context has images (CL_DEVICE_IMAGE_SUPPORT)");
        Ok(())
    }

    /// Checks that a queue's commands may use a memory object.
    pub fn check_operand(&self, queue: Queue, memory: &MemoryObject) -> Result<()> {
        let QueueObject { context, device, .. } = self[queue];
        require!(memory.context == context, INVALID_CONTEXT, "the memory object and the queue have different contexts");
        self.check_alignment(memory, device)
    }
}

/// The devices without repeats, in order.
fn distinct(devices: &[Device]) -> Vec<Device> {
    let firsts = devices.iter().enumerate().filter(|(index, device)| !devices[..*index].contains(device));
    firsts.map(|(_, device)| *device).collect()
}
