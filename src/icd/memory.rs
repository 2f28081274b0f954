//! Making buffers, images and samplers.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use opencl_sys::{cl_buffer_region, cl_image_desc, cl_image_format};

use super::c::{Address, Pointer, properties, put_list, required};
use super::call::{create, status};
use super::driver::Driver;
use super::handles::Handles;
use clscope::cl::constants::*;
use clscope::cl::{Code, Error, HostData, ImageFormat, ImageShape, Memory, Result, Runtime, error, require};

fn host_data(host: &Address) -> Option<HostData<'_>> {
    (host.0 != 0).then_some(HostData { memory: host, address: host.0 as u64 })
}

pub unsafe extern "C" fn clCreateBufferWithProperties(
    context: Pointer,
    list: *const u64,
    flags: u64,
    size: usize,
    host: *mut c_void,
    code: *mut i32,
) -> Pointer {
    let (list, host) = (properties(list, u64::from), Address(host as usize));
    create(code, |Driver { runtime, handles, .. }| {
        runtime.create_with_properties(list.as_deref(), |runtime| {
            runtime.create_buffer(handles.get(context), flags, size as u64, host_data(&host))
        })
    })
}

pub unsafe extern "C" fn clCreateBuffer(
    context: Pointer,
    flags: u64,
    size: usize,
    host: *mut c_void,
    code: *mut i32,
) -> Pointer {
    clCreateBufferWithProperties(context, null(), flags, size, host, code)
}

pub unsafe extern "C" fn clCreateSubBuffer(
    buffer: Pointer,
    flags: u64,
    kind: u32,
    region: *const c_void,
    code: *mut i32,
) -> Pointer {
    create(code, |driver| {
        require!(kind == BUFFER_CREATE_TYPE_REGION, INVALID_VALUE, "the type must be CL_BUFFER_CREATE_TYPE_REGION");
        let region = required(region.cast::<cl_buffer_region>(), "the region")?;
        driver.runtime.create_sub_buffer(driver.handles.get(buffer), flags, region.origin as u64, region.size as u64)
    })
}

pub unsafe extern "C" fn clCreateImageWithProperties(
    context: Pointer,
    list: *const u64,
    flags: u64,
    format: *const cl_image_format,
    descriptor: *const cl_image_desc,
    host: *mut c_void,
    code: *mut i32,
) -> Pointer {
    let list = properties(list, u64::from);
    create(code, |Driver { runtime, handles, .. }| {
        runtime.create_with_properties(list.as_deref(), |runtime| {
            create_image(runtime, handles, context, flags, format, descriptor, host)
        })
    })
}

unsafe fn create_image(
    runtime: &mut Runtime,
    handles: &Handles,
    context: Pointer,
    flags: u64,
    format: *const cl_image_format,
    descriptor: *const cl_image_desc,
    host: *mut c_void,
) -> Result<Memory> {
    let format = format.as_ref().ok_or_else(|| error!(INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is NULL"))?;
    let format = ImageFormat { order: format.image_channel_order, data_type: format.image_channel_data_type };
    let given = descriptor.as_ref().ok_or_else(|| error!(INVALID_IMAGE_DESCRIPTOR, "the descriptor is NULL"))?;
    let shape = ImageShape {
        image_type: given.image_type,
        width: given.image_width as u64,
        height: given.image_height as u64,
        depth: given.image_depth as u64,
        array_size: given.image_array_size as u64,
        row_pitch: given.image_row_pitch as u64,
        slice_pitch: given.image_slice_pitch as u64,
        mip_levels: given.num_mip_levels,
        samples: given.num_samples,
        buffer: handles.optional(given.buffer),
    };
    runtime.create_image(handles.get(context), flags, format, &shape, host_data(&Address(host as usize)))
}

pub unsafe extern "C" fn clCreateImage(
    context: Pointer,
    flags: u64,
    format: *const cl_image_format,
    descriptor: *const cl_image_desc,
    host: *mut c_void,
    code: *mut i32,
) -> Pointer {
    clCreateImageWithProperties(context, null(), flags, format, descriptor, host, code)
}

/// `clCreateImage2D` and `clCreateImage3D` take no descriptor, so they report a bad one as `CL_INVALID_IMAGE_SIZE`.
unsafe fn create_old_image(
    context: Pointer,
    flags: u64,
    format: *const cl_image_format,
    descriptor: cl_image_desc,
    host: *mut c_void,
    code: *mut i32,
) -> Pointer {
    create(code, |Driver { runtime, handles, .. }| {
        let is_flat = descriptor.image_type == MEM_OBJECT_IMAGE3D && descriptor.image_depth <= 1;
        require!(!is_flat, INVALID_IMAGE_SIZE, "clCreateImage3D needs a depth of at least 2");
        create_image(runtime, handles, context, flags, format, &descriptor, host).map_err(|error| match error.code {
            Code::INVALID_IMAGE_DESCRIPTOR => Error { code: Code::INVALID_IMAGE_SIZE, ..error },
            _ => error,
        })
    })
}

fn descriptor(
    image_type: u32,
    [image_width, image_height, image_depth]: [usize; 3],
    pitches: [usize; 2],
) -> cl_image_desc {
    let [image_row_pitch, image_slice_pitch] = pitches;
    let (image_array_size, num_mip_levels, num_samples, buffer) = (0, 0, 0, null_mut());
    cl_image_desc {
        image_type,
        image_width,
        image_height,
        image_depth,
        image_array_size,
        image_row_pitch,
        image_slice_pitch,
        num_mip_levels,
        num_samples,
        buffer,
    }
}

pub unsafe extern "C" fn clCreateImage2D(
    context: Pointer,
    flags: u64,
    format: *const cl_image_format,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: *mut c_void,
    code: *mut i32,
) -> Pointer {
    create_old_image(
        context,
        flags,
        format,
        descriptor(MEM_OBJECT_IMAGE2D, [width, height, 0], [row_pitch, 0]),
        host,
        code,
    )
}

pub unsafe extern "C" fn clCreateImage3D(
    context: Pointer,
    flags: u64,
    format: *const cl_image_format,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: *mut c_void,
    code: *mut i32,
) -> Pointer {
    create_old_image(
        context,
        flags,
        format,
        descriptor(MEM_OBJECT_IMAGE3D, [width, height, depth], [row_pitch, slice_pitch]),
        host,
        code,
    )
}

pub unsafe extern "C" fn clGetSupportedImageFormats(
    context: Pointer,
    flags: u64,
    image_type: u32,
    room: u32,
    output: *mut cl_image_format,
    count: *mut u32,
) -> i32 {
    status(|driver| {
        let formats = driver.runtime.supported_image_formats(driver.handles.get(context), flags, image_type)?;
        let spell = |format: ImageFormat| cl_image_format {
            image_channel_order: format.order,
            image_channel_data_type: format.data_type,
        };
        put_list(formats.into_iter().map(spell).collect(), room, output, count)
    })
}

pub unsafe extern "C" fn clCreateSampler(
    context: Pointer,
    normalized: u32,
    addressing: u32,
    filter: u32,
    code: *mut i32,
) -> Pointer {
    create(code, |driver| {
        driver.runtime.create_sampler(driver.handles.get(context), normalized != 0, addressing, filter)
    })
}

pub unsafe extern "C" fn clCreateSamplerWithProperties(context: Pointer, list: *const u64, code: *mut i32) -> Pointer {
    let list = properties(list, u64::from);
    create(code, |driver| driver.runtime.create_sampler_with_properties(driver.handles.get(context), list.as_deref()))
}
