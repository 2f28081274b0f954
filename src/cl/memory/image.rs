//! Images. Their pixels lie in plain memory, row after row, where the built-in library samples them.

use super::format::PixelLayout;
use super::{HostData, ImageFormat, MemoryObject, check_flags, check_host_data, gather};
use crate::constants::*;
use crate::{Context, Memory, Queue, Result, Runtime, error, require};
use clscope_backend::{ImageDescription, MemoryId, Region};
use clscope_compiler::builtins::ImageKind;

/// `cl_image_desc`. Sizes that the type does not have are ignored, and a pitch of 0 means tightly packed.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImageShape {
    pub image_type: u32,
    pub width: u64,
    pub height: u64,
    pub depth: u64,
    pub array_size: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
    pub mip_levels: u32,
    pub samples: u32,
    /// The pixels of a `CL_MEM_OBJECT_IMAGE1D_BUFFER`.
    pub buffer: Option<Memory>,
}

/// The device queries that limit the width, the height, the depth and the array size; `None` where there is no such.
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

#[derive(Clone, Copy)]
pub(crate) struct Image {
    pub image_type: u32,
    pub kind: ImageKind,
    pub format: ImageFormat,
    pub pixel: PixelLayout,
    /// Width, height, depth and array size; 0 for those that it does not have.
    pub sizes: [u64; 4],
    /// The row and slice pitches of the host data under `CL_MEM_USE_HOST_PTR`.
    pub host_pitches: Option<[u64; 2]>,
}

impl Image {
    /// Pixels in a row, rows in a slice, and slices. The layers of an array are slices, also in a 1D array.
    pub fn extent(&self) -> [u64; 3] {
        let [width, height, depth, layers] = self.sizes;
        [width, height.max(1), depth.max(layers).max(1)]
    }

    pub fn row_pitch(&self) -> u64 {
        self.sizes[0] * self.pixel.size()
    }

    pub fn slice_pitch(&self) -> u64 {
        self.row_pitch() * self.extent()[1]
    }

    pub fn has_slices(&self) -> bool {
        self.sizes[2] + self.sizes[3] > 0
    }

    /// `CL_IMAGE_ROW_PITCH` and `CL_IMAGE_SLICE_PITCH`
    pub fn reported_pitches(&self) -> [u64; 2] {
        let [row, slice] = self.host_pitches.unwrap_or([self.row_pitch(), self.slice_pitch()]);
        [row, if self.has_slices() { slice } else { 0 }]
    }

    pub fn description(&self) -> ImageDescription {
        let [width, height, depth, array_size] = self.sizes.map(|size| size.max(1) as u32);
        ImageDescription {
            width,
            height,
            depth,
            array_size,
            row_pitch: self.row_pitch() as u32,
            slice_pitch: self.slice_pitch() as u32,
            pixel_bytes: self.pixel.size() as u32,
            channel_order: self.format.order,
            channel_type: self.format.data_type,
        }
    }

    /// Where the rows are in the host data of `shape`.
    fn host_rows(&self, shape: &ImageShape) -> Result<Region> {
        let [_, rows, slices] = self.extent();
        let row_pitch = if shape.row_pitch == 0 { self.row_pitch() } else { shape.row_pitch };
        require!(
            row_pitch >= self.row_pitch() && row_pitch.is_multiple_of(self.pixel.size()),
            INVALID_IMAGE_DESCRIPTOR,
            "the row pitch must be whole pixels and at least {} bytes, not {row_pitch}",
            self.row_pitch()
        );
        let least = row_pitch.saturating_mul(rows);
        let slice_pitch = if shape.slice_pitch == 0 || !self.has_slices() { least } else { shape.slice_pitch };
        require!(
            slice_pitch >= least && slice_pitch.is_multiple_of(row_pitch) && slice_pitch < u64::MAX / slices,
            INVALID_IMAGE_DESCRIPTOR,
            "the slice pitch must be whole rows and at least {least} bytes, not {slice_pitch}"
        );
        Ok(Region { memory: MemoryId(0), offset: 0, shape: [self.row_pitch(), rows, slices], row_pitch, slice_pitch })
    }
}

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
                MemoryObject::new(context, flags, self.storages.add(size, contents), size)
            }
        };
        self.add_memory(MemoryObject { image: Some(image), ..memory }, host.filter(|_| shape.buffer.is_none()))
    }

    /// `clGetSupportedImageFormats`
    pub fn supported_image_formats(&self, context: Context, flags: u64, image_type: u32) -> Result<Vec<ImageFormat>> {
        self.objects.get(context)?;
        check_flags(flags & !MEM_KERNEL_READ_AND_WRITE)?;
        let is_type = IMAGE_TYPES.iter().any(|row| row.0 == image_type);
        require!(is_type, INVALID_VALUE, "{} is not one of the CL_MEM_OBJECT_IMAGE* types", spell(image_type));
        if flags & MEM_KERNEL_READ_AND_WRITE != 0
            && self.largest_limit(context, "CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS") == 0
        {
            return Ok(Vec::new());
        }
        let is_usable = |format: &ImageFormat| {
            let one_pixel =
                ImageShape { image_type, width: 1, height: 1, depth: 1, array_size: 1, ..Default::default() };
            self.size_image(context, *format, &one_pixel).is_ok()
        };
        Ok(ImageFormat::supported().filter(is_usable).collect())
    }

    pub(crate) fn image(&self, image: Memory) -> Result<(&MemoryObject, Image)> {
        let object = self.objects.get(image)?;
        let image = object
            .image
            .ok_or_else(|| error!(INVALID_MEM_OBJECT, "this call takes an image, but was given a buffer"))?;
        Ok((object, image))
    }

    pub(crate) fn require_images(&self, context: Context) -> Result<()> {
        let supported = self.largest_limit(context, "CL_DEVICE_IMAGE_SUPPORT") != 0;
        require!(supported, INVALID_OPERATION, "no device of this context has images (CL_DEVICE_IMAGE_SUPPORT)");
        Ok(())
    }

    /// An image need only suit one of its context's devices, so a command checks it against its own.
    pub(crate) fn check_image_on(&self, queue: Queue, image: &Image) -> Result<()> {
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
        self.require_images(context)?;
        require!(
            format.order != DEPTH
                || self.devices_of(context).any(|device| device.profile.has_extension("cl_khr_depth_images")),
            IMAGE_FORMAT_NOT_SUPPORTED,
            "no device of this context has cl_khr_depth_images"
        );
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
            let limit = self.largest_limit(context, query);
            require!(
                (1..=limit).contains(size),
                INVALID_IMAGE_SIZE,
                "the {noun} is {size}, but must be from 1 to {limit} ({query})"
            );
        }
        let image = Image { image_type, kind, format, pixel, sizes, host_pitches: None };
        let bytes = image.extent().into_iter().fold(pixel.size(), u64::saturating_mul);
        // Kernels address pixels with 32 bits.
        let limit = self.largest_limit(context, "CL_DEVICE_MAX_MEM_ALLOC_SIZE").min(u32::MAX.into());
        require!(
            bytes <= limit,
            MEM_OBJECT_ALLOCATION_FAILURE,
            "the image has {bytes} bytes, and the limit is {limit}"
        );
        Ok(image)
    }

    fn view_as_image(&self, context: Context, buffer: Memory, flags: u64, size: u64) -> Result<MemoryObject> {
        let parent = self.buffer(buffer).ok().filter(|parent| parent.context == context);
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
