//! Reads, writes, copies and fills of buffers, and the part of them that images share.

use super::Runtime;
use super::rectangle::{Rectangle, join_rows, overlap};
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Event, Memory, Queue};
use crate::host::{HostMemory, HostRows, require_reach};
use crate::object::event::Action;
use crate::require;
use clscope_backend::{Command, Region};

/// Which way a transfer with the host goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To the host, when the command ends.
    Read,
    /// From the host, when the command starts.
    Write,
}

/// The part of a buffer that a transfer covers, and where that is on the other side.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    /// `other_offset` is in the host's memory, or in the target of a copy.
    Linear { offset: u64, other_offset: u64, size: u64 },
    /// `region` counts bytes, rows and slices.
    Rectangular { this: Rectangle, other: Rectangle, region: [u64; 3] },
}

impl Extent {
    /// `size` bytes at the start of both sides.
    pub fn leading(size: u64) -> Self {
        Extent::Linear { offset: 0, other_offset: 0, size }
    }

    fn sides(self) -> Result<(Rectangle, Rectangle, [u64; 3])> {
        match self {
            Extent::Linear { offset, other_offset, size } => {
                Ok((Rectangle::at(offset), Rectangle::at(other_offset), [size, 1, 1]))
            }
            Extent::Rectangular { this, other, region } => {
                this.require_whole_rows(region)?;
                other.require_whole_rows(region)?;
                Ok((this, other, region))
            }
        }
    }
}

/// The rows of a memory object that a command reads or writes, once they are known to be within it.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub memory: Memory,
    pub rows: Region,
}

impl Runtime {
    /// `clEnqueueReadBuffer`, `clEnqueueWriteBuffer` and their `Rect` forms.
    pub fn enqueue_buffer_transfer(
        &mut self,
        queue: Queue,
        buffer: Memory,
        direction: Direction,
        extent: Extent,
        host: Box<dyn HostMemory>,
        wait: &[Event],
    ) -> Result<Event> {
        self.objects.get(queue)?;
        let object = self.objects.buffer(buffer)?;
        let command_type = match (direction, extent) {
            (Direction::Read, Extent::Linear { .. }) => COMMAND_READ_BUFFER,
            (Direction::Write, Extent::Linear { .. }) => COMMAND_WRITE_BUFFER,
            (Direction::Read, Extent::Rectangular { .. }) => COMMAND_READ_BUFFER_RECT,
            (Direction::Write, Extent::Rectangular { .. }) => COMMAND_WRITE_BUFFER_RECT,
        };
        if let Extent::Linear { offset, size: 0, .. } = extent {
            object.require_host_access(direction == Direction::Read, direction == Direction::Write)?;
            return self.enqueue_empty(queue, command_type, &[(buffer, offset)], wait);
        }
        let (this, other, shape) = extent.sides()?;
        let operand = self.buffer_operand(queue, buffer, &this, shape)?;
        let action = self.host_transfer(operand, direction, HostRows { memory: host, rows: other.rows(shape)? })?;
        self.enqueue(queue, command_type, &[buffer], action, wait)
    }

    /// `clEnqueueCopyBuffer` and `clEnqueueCopyBufferRect`
    pub fn enqueue_copy_buffer(
        &mut self,
        queue: Queue,
        source: Memory,
        target: Memory,
        extent: Extent,
        wait: &[Event],
    ) -> Result<Event> {
        self.objects.get(queue)?;
        self.objects.buffer(source).and(self.objects.buffer(target))?;
        if let Extent::Linear { offset, other_offset, size: 0 } = extent {
            return self.enqueue_empty(queue, COMMAND_COPY_BUFFER, &[(source, offset), (target, other_offset)], wait);
        }
        let (this, other, shape) = extent.sides()?;
        let (from, to) =
            (self.buffer_operand(queue, source, &this, shape)?, self.buffer_operand(queue, target, &other, shape)?);
        require!(
            source != target
                || from.rows.row_pitch == to.rows.row_pitch
                || from.rows.slice_pitch == to.rows.slice_pitch,
            INVALID_VALUE,
            "a copy within one buffer needs the same pitches on both sides"
        );
        let command_type =
            if let Extent::Linear { .. } = extent { COMMAND_COPY_BUFFER } else { COMMAND_COPY_BUFFER_RECT };
        self.enqueue_copy(queue, command_type, from, to, wait)
    }

    /// `clEnqueueFillBuffer`
    pub fn enqueue_fill_buffer(
        &mut self,
        queue: Queue,
        buffer: Memory,
        pattern: &[u8],
        offset: u64,
        size: u64,
        wait: &[Event],
    ) -> Result<Event> {
        self.objects.get(queue)?;
        self.objects.check_operand(queue, self.objects.buffer(buffer)?)?;
        let length = pattern.len() as u64;
        require!(
            length.is_power_of_two() && length <= 128,
            INVALID_VALUE,
            "a pattern has 1, 2, 4, … or 128 bytes, not {length}"
        );
        require!(
            offset.is_multiple_of(length) && size.is_multiple_of(length),
            INVALID_VALUE,
            "the offset ({offset}) and the size ({size}) must be multiples of the pattern's {length} bytes"
        );
        if size == 0 {
            return self.enqueue_empty(queue, COMMAND_FILL_BUFFER, &[(buffer, offset)], wait);
        }
        let target = self.buffer_operand(queue, buffer, &Rectangle::at(offset), [size, 1, 1])?.rows;
        let fill = Command::Fill { target, pattern: pattern.to_vec() };
        self.enqueue(queue, COMMAND_FILL_BUFFER, &[buffer], Action::Run(fill), wait)
    }

    /// Enqueues a command of size 0, which does nothing. `places` has its buffers, each with its offset.
    fn enqueue_empty(
        &mut self,
        queue: Queue,
        command_type: u32,
        places: &[(Memory, u64)],
        wait: &[Event],
    ) -> Result<Event> {
        for &(buffer, offset) in places {
            let buffer = &self.objects[buffer];
            self.objects.check_operand(queue, buffer)?;
            require!(
                offset <= buffer.size,
                INVALID_VALUE,
                "offset {offset} is past the buffer's {} bytes",
                buffer.size
            );
        }
        self.enqueue(queue, command_type, &[], Action::Nothing, wait)
    }

    pub(super) fn buffer_operand(
        &self,
        queue: Queue,
        memory: Memory,
        rectangle: &Rectangle,
        shape: [u64; 3],
    ) -> Result<Operand> {
        self.objects.get(queue)?;
        let buffer = self.objects.buffer(memory)?;
        self.objects.check_operand(queue, buffer)?;
        Ok(Operand { memory, rows: rectangle.rows_in(buffer, shape)? })
    }

    pub(super) fn host_transfer(&self, operand: Operand, direction: Direction, host: HostRows) -> Result<Action> {
        self.objects[operand.memory]
            .require_host_access(direction == Direction::Read, direction == Direction::Write)?;
        require_reach(&*host.memory, host.rows.extent().end)?;
        let ([device_rows], [rows]) = (join_rows([operand.rows]), join_rows([host.rows]));
        Ok(match direction {
            Direction::Read => Action::Read(device_rows, HostRows { rows, ..host }),
            Direction::Write => Action::Write(device_rows, HostRows { rows, ..host }),
        })
    }

    pub(super) fn enqueue_copy(
        &mut self,
        queue: Queue,
        command_type: u32,
        from: Operand,
        to: Operand,
        wait: &[Event],
    ) -> Result<Event> {
        let [source, target] = join_rows([from.rows, to.rows]);
        require!(
            !overlap(&source, &target),
            MEM_COPY_OVERLAP,
            "the source and the target overlap; copy through another buffer"
        );
        self.enqueue(
            queue,
            command_type,
            &[from.memory, to.memory],
            Action::Run(Command::Copy { source, target }),
            wait,
        )
    }
}
