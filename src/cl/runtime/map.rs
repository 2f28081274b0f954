//! Mapping. The host gets a copy: a map reads into it, and the unmap of a writable one writes it back.

use super::Runtime;
use super::buffer_commands::{Direction, Operand};
use super::image_commands::ImageRegion;
use super::rectangle::{Rectangle, overlap};
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Event, Memory, Queue};
use crate::host::{HostMemory, HostRows};
use crate::object::event::Action;
use crate::object::memory::Mapped;
use crate::{error, require};
use clscope_backend::Region;

/// The layout of a mapped region in the host's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub size: u64,
    pub row_pitch: u64,
    /// 0 unless it is a 3D image or an array.
    pub slice_pitch: u64,
    /// Where it must be under `CL_MEM_USE_HOST_PTR`: within the host data that the object was made with.
    pub address: Option<u64>,
}

/// Provides the host's memory for a mapping, with the address by which the unmap will name it.
pub type MapTarget<'a> = &'a mut dyn FnMut(&Mapping) -> Result<(u64, Box<dyn HostMemory>)>;

impl Runtime {
    /// `clEnqueueMapBuffer`
    pub fn enqueue_map_buffer(
        &mut self,
        queue: Queue,
        buffer: Memory,
        flags: u64,
        (offset, size): (u64, u64),
        target: MapTarget,
        wait: &[Event],
    ) -> Result<Event> {
        let operand = self.buffer_operand(queue, buffer, &Rectangle::at(offset), [size, 1, 1])?;
        self.enqueue_map(queue, operand, Rectangle::at(offset), flags, target, wait)
    }

    /// `clEnqueueMapImage`
    pub fn enqueue_map_image(
        &mut self,
        queue: Queue,
        region: ImageRegion,
        flags: u64,
        target: MapTarget,
        wait: &[Event],
    ) -> Result<Event> {
        let operand = self.image_operand(queue, region)?;
        let (memory, image) = self.objects.image(region.image)?;
        let offset = operand.rows.offset - memory.offset;
        let (row, slice) = (image.row_pitch(), image.slice_pitch());
        let [row_pitch, slice_pitch] = image.host_pitches.unwrap_or_default();
        let in_host =
            Rectangle { origin: [offset % row, offset % slice / row, offset / slice], row_pitch, slice_pitch };
        self.enqueue_map(queue, operand, in_host, flags, target, wait)
    }

    /// `clEnqueueUnmapMemObject`. `host` is the memory that was provided with `address`.
    pub fn enqueue_unmap(
        &mut self,
        queue: Queue,
        memory: Memory,
        address: u64,
        host: Box<dyn HostMemory>,
        wait: &[Event],
    ) -> Result<Event> {
        self.objects.get(queue)?;
        let object = self.objects.get(memory)?;
        self.objects.check_operand(queue, object)?;
        let index = object.mappings.iter().position(|mapped| mapped.address == address);
        let index = index.ok_or_else(|| error!(INVALID_VALUE, "this is not a current mapping of the memory object"))?;
        let Mapped { device_rows, host_rows, is_written, .. } = object.mappings[index];
        let action = if is_written {
            self.host_transfer(
                Operand { memory, rows: device_rows },
                Direction::Write,
                HostRows { memory: host, rows: host_rows },
            )?
        } else {
            Action::Nothing
        };
        let event = self.enqueue(queue, COMMAND_UNMAP_MEM_OBJECT, &[memory], action, wait)?;
        self.objects[memory].mappings.remove(index);
        Ok(event)
    }

    /// `in_host` places the region within the object's own host data.
    fn enqueue_map(
        &mut self,
        queue: Queue,
        operand: Operand,
        in_host: Rectangle,
        flags: u64,
        target: MapTarget,
        wait: &[Event],
    ) -> Result<Event> {
        require!(
            flags <= MAP_WRITE_INVALIDATE_REGION,
            INVALID_VALUE,
            "the flags must be CL_MAP_READ, CL_MAP_WRITE, both, or CL_MAP_WRITE_INVALIDATE_REGION alone"
        );
        let memory = &self.objects[operand.memory];
        // With no flag, drivers allow both reading and writing.
        let is_written = flags != MAP_READ;
        memory.require_host_access(flags == 0 || flags & MAP_READ != 0, is_written)?;
        let collides = |other: &Mapped| is_written && other.is_written && overlap(&other.device_rows, &operand.rows);
        require!(
            !memory.mappings.iter().any(collides),
            INVALID_OPERATION,
            "part of this region is mapped for writing already"
        );

        let placed = in_host.rows(operand.rows.shape)?;
        let host_rows = Region { offset: 0, ..placed };
        let mapping = Mapping {
            size: host_rows.extent().end,
            row_pitch: placed.row_pitch,
            slice_pitch: if memory.image.is_some_and(|image| image.has_slices()) { placed.slice_pitch } else { 0 },
            address: (memory.host_address != 0).then(|| memory.host_address + placed.offset),
        };
        let command_type = if memory.image.is_some() { COMMAND_MAP_IMAGE } else { COMMAND_MAP_BUFFER };
        let (address, host) = target(&mapping)?;
        let action = match flags {
            MAP_WRITE_INVALIDATE_REGION => Action::Nothing,
            _ => Action::Read(operand.rows, HostRows { memory: host, rows: host_rows }),
        };
        let event = self.enqueue(queue, command_type, &[operand.memory], action, wait)?;
        self.objects[operand.memory].mappings.push(Mapped {
            address,
            device_rows: operand.rows,
            host_rows,
            is_written,
        });
        Ok(event)
    }
}
