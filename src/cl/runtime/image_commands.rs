//! Reads, writes, copies and fills of images, each reduced to rows of bytes.

use super::Runtime;
use super::buffer_commands::{Direction, Operand};
use super::rectangle::{Rectangle, join_rows};
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Event, Memory, Queue};
use crate::host::{HostMemory, HostRows};
use crate::number::Scalar;
use crate::object::event::Action;
use crate::require;
use clscope_backend::Command;
use clscope_compiler::builtins::ImageKind;

/// Part of an image, in pixels. The index into an array comes after the image's own dimensions.
#[derive(Clone, Copy, Debug)]
pub struct ImageRegion {
    pub image: Memory,
    pub origin: [u64; 3],
    pub size: [u64; 3],
}

/// How pixels lie in the host's memory, in bytes. 0 means tightly packed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pitches {
    pub row: u64,
    pub slice: u64,
}

impl Runtime {
    /// `clEnqueueReadImage` and `clEnqueueWriteImage`
    pub fn enqueue_image_transfer(
        &mut self,
        queue: Queue,
        region: ImageRegion,
        direction: Direction,
        pitches: Pitches,
        host: Box<dyn HostMemory>,
        wait: &[Event],
    ) -> Result<Event> {
        let operand = self.image_operand(queue, region)?;
        require!(
            pitches.slice == 0 || self.objects.image(region.image)?.1.has_slices(),
            INVALID_VALUE,
            "the slice pitch must be 0 for a 1D or 2D image"
        );
        let rows = Rectangle { origin: [0; 3], row_pitch: pitches.row, slice_pitch: pitches.slice }
            .rows(operand.rows.shape)?;
        let action = self.host_transfer(operand, direction, HostRows { memory: host, rows })?;
        let command_type = if direction == Direction::Read { COMMAND_READ_IMAGE } else { COMMAND_WRITE_IMAGE };
        self.enqueue(queue, command_type, &[region.image], action, wait)
    }

    /// `clEnqueueCopyImage`
    pub fn enqueue_copy_image(
        &mut self,
        queue: Queue,
        source: ImageRegion,
        target: Memory,
        target_origin: [u64; 3],
        wait: &[Event],
    ) -> Result<Event> {
        let from = self.image_operand(queue, source)?;
        let (format, target_format) =
            (self.objects.image(source.image)?.1.format, self.objects.image(target)?.1.format);
        require!(
            format == target_format,
            IMAGE_FORMAT_MISMATCH,
            "the source is {format}, but the target is {target_format}"
        );
        let to = self.image_operand(queue, ImageRegion { image: target, origin: target_origin, ..source })?;
        // The layers of a 1D array are slices, which must meet the rows of any other image.
        let [from, to] = [from, to].map(|mut operand| {
            if operand.rows.shape[1..] != source.size[1..] {
                operand.rows.shape.swap(1, 2);
            }
            operand
        });
        self.enqueue_copy(queue, COMMAND_COPY_IMAGE, from, to, wait)
    }

    /// `clEnqueueCopyImageToBuffer`, which reads the image, and `clEnqueueCopyBufferToImage`, which writes it.
    pub fn enqueue_copy_with_buffer(
        &mut self,
        queue: Queue,
        region: ImageRegion,
        direction: Direction,
        buffer: Memory,
        offset: u64,
        wait: &[Event],
    ) -> Result<Event> {
        let pixels = self.image_operand(queue, region)?;
        let bytes = self.buffer_operand(queue, buffer, &Rectangle::at(offset), pixels.rows.shape)?;
        require!(
            self.objects[region.image].parent != Some(buffer),
            INVALID_MEM_OBJECT,
            "the image was made from this buffer"
        );
        match direction {
            Direction::Read => self.enqueue_copy(queue, COMMAND_COPY_IMAGE_TO_BUFFER, pixels, bytes, wait),
            Direction::Write => self.enqueue_copy(queue, COMMAND_COPY_BUFFER_TO_IMAGE, bytes, pixels, wait),
        }
    }

    /// `clEnqueueFillImage`. `color` is red, green, blue and alpha, of the type that [`Runtime::color_type`] gives.
    pub fn enqueue_fill_image(
        &mut self,
        queue: Queue,
        region: ImageRegion,
        color: [f64; 4],
        wait: &[Event],
    ) -> Result<Event> {
        let [target] = join_rows([self.image_operand(queue, region)?.rows]);
        let fill = Command::Fill { target, pattern: self.objects.image(region.image)?.1.pixel.pack(color) };
        self.enqueue(queue, COMMAND_FILL_IMAGE, &[region.image], Action::Run(fill), wait)
    }

    /// How C spells this image's fill colour: `float`, `int` or `uint`, and how many.
    pub fn color_type(&self, image: Memory) -> Result<(Scalar, usize)> {
        let (_, image) = self.objects.image(image)?;
        Ok((image.pixel.color_type(), if image.format.order == DEPTH { 1 } else { 4 }))
    }

    pub(super) fn image_operand(&self, queue: Queue, region: ImageRegion) -> Result<Operand> {
        self.objects.get(queue)?;
        let (memory, image) = self.objects.image(region.image)?;
        self.objects.check_operand(queue, memory)?;
        self.check_image_on(queue, &image)?;
        let reorder = |[x, y, z]: [u64; 3]| if image.kind == ImageKind::Image1dArray { [x, z, y] } else { [x, y, z] };
        let (mut origin, mut shape, extent) = (reorder(region.origin), reorder(region.size), image.extent());
        require!(
            (0..3).all(|axis| shape[axis] > 0 && origin[axis].saturating_add(shape[axis]) <= extent[axis]),
            INVALID_VALUE,
            "a region of {:?} at {:?} is empty or not within an image of {:?}",
            region.size,
            region.origin,
            reorder(extent)
        );
        origin[0] *= image.pixel.size();
        shape[0] *= image.pixel.size();
        let rectangle = Rectangle { origin, row_pitch: image.row_pitch(), slice_pitch: image.slice_pitch() };
        Ok(Operand { memory: region.image, rows: rectangle.rows_in(memory, shape)? })
    }
}
