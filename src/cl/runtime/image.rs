//! Creating images, within the devices' limits.

use super::Runtime;
use super::buffer::check_host_data;
use crate::enumerants::*;
use crate::error::Result;
use crate::format::ImageFormat;
use crate::handle::{Context, Memory, Queue};
use crate::host::{HostData, gather};
use crate::object::image::{Image, ImageShape};
use crate::object::memory::{MemoryObject, check_flags};
use crate::{error, require};
use clscope_compiler::builtins::ImageKind;

/// The device queries that limit the width, the height, the depth and the array size; `None` for a size that
/// the type of image does not have.
type Limits = [Option<&'static str>; 4];

const WIDTH: Option<&str> = Some("CL_DEVICE_IMAGE2D_MAX_WIDTH");
const HEIGHT: Option<&str> = Some("CL_DEVICE_IMAGE2D_MAX_HEIGHT");
const LAYERS: Option<&str> = Some("CL_DEVICE_IMAGE_MAX_ARRAY_SIZE");
const IMAGE_TYPES: [(u32, ImageKind, Limits); 6] = [
    (MEM_OBJECT_IMAGE1D, ImageKind::Image1d, [WIDTH, None, None, None]),
    (MEM_OBJECT_IMAGE1D_BUFFER, ImageKind::Image1dBuffer, [Some("CL_DEVICE_IMAGE_MAX_BUFFER_SIZE"), None, None, None]),
    (MEM_OBJECT_IMAGE1D_ARRAY, ImageKind::Image1dArray, [WIDTH, None, None, LAYERS]),
    (MEM_OBJECT_IMAGE2D, ImageKind::Image2d, [WIDTH, HEIGHT, None, None]),
    (MEM_OBJECT_IMAGE2D_ARRAY, ImageKind::Image2dArray, [WIDTH, HEIGHT, None, LAYERS]),
    (
        MEM_OBJECT_IMAGE3D,
        ImageKind::Image3d,
        [
            Some("CL_DEVICE_IMAGE3D_MAX_WIDTH"),
            Some("CL_DEVICE_IMAGE3D_MAX_HEIGHT"),
            Some("CL_DEVICE_IMAGE3D_MAX_DEPTH"),
            None,
        ],
    ),
];

impl Runtime {
    /// `clCreateImage`
    pub fn create_image(
        &mut self,
        context: Context,
        flags: u64,
        format: ImageFormat,
        shape: &ImageShape,
        host: Option<HostData>,
    ) -> Result<Memory> {
        self.objects.get(context)?;
        check_flags(flags)?;
        let mut image = self.describe_image(context, format, shape)?;
        self.check_depth(context, format)?;
        let size = image.slice_pitch() * image.extent()[2];
        let host_rows = image.host_rows(shape)?;
        require!(
            host.is_some() || shape.buffer.is_some() || (shape.row_pitch, shape.slice_pitch) == (0, 0),
            INVALID_IMAGE_DESCRIPTOR,
            "pitches describe host data, so without any they must be 0"
        );
        if flags & MEM_USE_HOST_PTR != 0 {
            image.host_pitches = Some([host_rows.row_pitch, host_rows.slice_pitch]);
        }
        let memory = match shape.buffer {
            Some(buffer) => self.view_as_image(context, buffer, flags, size)?,
            None => {
                check_host_data(flags, host.as_ref(), host_rows.extent().end)?;
                let contents = host.as_ref().map(|host| gather(host.memory, host_rows.rows())).transpose()?;
                MemoryObject::new(context, flags, self.scheduler.storages.add(size, contents), size)
            }
        };
        self.add_memory(MemoryObject { image: Some(image), ..memory }, host.filter(|_| shape.buffer.is_none()))
    }

    /// An image with mip levels, for a WGSL texture. There are no more `levels` than halvings of its longest side.
    /// `contents` has the pixels of them all without gaps, largest level first. It may hold depths on any device, since every
    /// GPU has such textures, whatever its OpenCL driver offers.
    pub fn create_mipmapped_image(
        &mut self,
        context: Context,
        format: ImageFormat,
        shape: &ImageShape,
        levels: u32,
        contents: Option<&[u8]>,
    ) -> Result<Memory> {
        self.objects.get(context)?;
        let image = Image { levels, ..self.describe_image(context, format, shape)? };
        let pixels = image.description().level_extents().map(|extent| extent.map(u64::from).iter().product::<u64>());
        let size = pixels.sum::<u64>() * image.pixel.size();
        let host = contents.as_ref().map(|bytes| HostData::new(bytes));
        let memory =
            self.create_buffer(context, MEM_READ_WRITE | host.as_ref().map_or(0, |_| MEM_COPY_HOST_PTR), size, host)?;
        self.objects[memory].image = Some(image);
        Ok(memory)
    }

    /// `clGetSupportedImageFormats`
    pub fn supported_image_formats(&self, context: Context, flags: u64, image_type: u32) -> Result<Vec<ImageFormat>> {
        self.objects.get(context)?;
        check_flags(flags & !MEM_KERNEL_READ_AND_WRITE)?;
        let is_type = IMAGE_TYPES.iter().any(|row| row.0 == image_type);
        require!(is_type, INVALID_VALUE, "{} is not one of the CL_MEM_OBJECT_IMAGE* types", spell(image_type));
        if flags & MEM_KERNEL_READ_AND_WRITE != 0
            && self.objects.largest_limit(context, "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS") == 0
        {
            return Ok(Vec::new());
        }
        let is_usable = |format: &ImageFormat| {
            let one_pixel =
                ImageShape { image_type, width: 1, height: 1, depth: 1, array_size: 1, ..Default::default() };
            self.size_image(context, *format, &one_pixel).is_ok() && self.check_depth(context, *format).is_ok()
        };
        Ok(ImageFormat::supported().filter(is_usable).collect())
    }

    /// An image need only suit one of its context's devices, so a command checks it against the queue's.
    pub(super) fn check_image_on(&self, queue: Queue, image: &Image) -> Result<()> {
        let queue = &self.objects[queue];
        if self.objects[queue.context].devices.len() == 1 {
            return Ok(());
        }
        let device = &self.objects[queue.device];
        require!(device.reported("CL_DEVICE_IMAGE_SUPPORT") != 0, INVALID_OPERATION, "{} has no images", device.id());
        require!(
            image.format.order != DEPTH || device.profile.has_extension("cl_khr_depth_images"),
            IMAGE_FORMAT_NOT_SUPPORTED,
            "{} lacks cl_khr_depth_images",
            device.id()
        );
        let limits = IMAGE_TYPES.iter().filter(|row| row.0 == image.image_type).flat_map(|row| row.2);
        for (size, query) in limits.zip(image.sizes).filter_map(|(query, size)| Some((size, query?))) {
            let (limit, id) = (device.reported(query), device.id());
            require!(size <= limit, INVALID_IMAGE_SIZE, "the image's size of {size} is past {query} of {id}, {limit}");
        }
        Ok(())
    }

    fn check_depth(&self, context: Context, format: ImageFormat) -> Result<()> {
        require!(
            format.order != DEPTH
                || self.objects.devices_of(context).any(|device| device.profile.has_extension("cl_khr_depth_images")),
            IMAGE_FORMAT_NOT_SUPPORTED,
            "no device of this context has cl_khr_depth_images"
        );
        Ok(())
    }

    fn describe_image(&self, context: Context, format: ImageFormat, shape: &ImageShape) -> Result<Image> {
        let image = self.size_image(context, format, shape)?;
        require!(
            (shape.mip_levels, shape.samples) == (0, 0),
            INVALID_IMAGE_DESCRIPTOR,
            "mip levels and samples must be 0"
        );
        require!(
            shape.buffer.is_none() || image.image_type != MEM_OBJECT_IMAGE2D,
            INVALID_OPERATION,
            "a 2D image cannot be made from a buffer; copy the buffer to an image"
        );
        require!(
            shape.buffer.is_some() == (image.kind == ImageKind::Image1dBuffer),
            INVALID_IMAGE_DESCRIPTOR,
            "a buffer must be given exactly when the type is CL_MEM_OBJECT_IMAGE1D_BUFFER"
        );
        Ok(image)
    }

    fn size_image(&self, context: Context, format: ImageFormat, shape: &ImageShape) -> Result<Image> {
        let pixel = format.layout()?;
        let Some(&(image_type, kind, limits)) = IMAGE_TYPES.iter().find(|row| row.0 == shape.image_type) else {
            return Err(error!(
                INVALID_IMAGE_DESCRIPTOR,
                "{} is not one of the CL_MEM_OBJECT_IMAGE* types",
                spell(shape.image_type)
            ));
        };
        self.objects.require_images(context)?;
        let kind = match (kind, format.order) {
            (ImageKind::Image2d, DEPTH) => ImageKind::Image2dDepth,
            (ImageKind::Image2dArray, DEPTH) => ImageKind::Image2dArrayDepth,
            (_, DEPTH) => {
                return Err(error!(IMAGE_FORMAT_NOT_SUPPORTED, "only 2D images and their arrays can have CL_DEPTH"));
            }
            _ => kind,
        };
        let mut sizes = [shape.width, shape.height, shape.depth, shape.array_size];
        for ((size, query), noun) in sizes.iter_mut().zip(limits).zip(["width", "height", "depth", "array size"]) {
            let Some(query) = query else {
                *size = 0;
                continue;
            };
            let limit = self.objects.largest_limit(context, query);
            require!(
                (1..=limit).contains(size),
                INVALID_IMAGE_SIZE,
                "the {noun} is {size}, but must be from 1 to {limit} ({query})"
            );
        }
        let image = Image { image_type, kind, format, pixel, sizes, levels: 1, host_pitches: None };
        let bytes = image.extent().into_iter().fold(pixel.size(), u64::saturating_mul);
        // Kernels address pixels with 32 bits.
        let limit = self.objects.largest_limit(context, "CL_DEVICE_MAX_MEM_ALLOC_SIZE").min(u32::MAX.into());
        require!(
            bytes <= limit,
            MEM_OBJECT_ALLOCATION_FAILURE,
            "the image has {bytes} bytes, and the limit is {limit}"
        );
        Ok(image)
    }

    fn view_as_image(&self, context: Context, buffer: Memory, flags: u64, size: u64) -> Result<MemoryObject> {
        let parent = self.objects.buffer(buffer).ok().filter(|parent| parent.context == context);
        let parent = parent
            .ok_or_else(|| error!(INVALID_IMAGE_DESCRIPTOR, "the image's buffer is not a buffer of this context"))?;
        require!(
            size <= parent.size,
            INVALID_IMAGE_SIZE,
            "the image has {size} bytes, but its buffer only {}",
            parent.size
        );
        parent.view(buffer, flags, 0, size)
    }
}
