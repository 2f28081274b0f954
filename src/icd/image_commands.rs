//! Commands on images.

use std::ffi::c_void;

use super::c::{Address, Pointer, required, triple};
use super::call::{Events, enqueue};
use super::driver::Driver;
use clscope::cl::{Direction, ImageRegion, Memory, Pitches, Result};

pub unsafe fn pixels(image: Memory, origin: *const usize, region: *const usize) -> Result<ImageRegion> {
    Ok(ImageRegion { image, origin: triple(origin, "the origin")?, size: triple(region, "the region")? })
}

macro_rules! host_transfers {
    ($($direction:ident: $call:ident, $host:ty;)*) => {$(
        pub unsafe extern "C" fn $call(
            queue: Pointer, image: Pointer, blocking: u32, origin: *const usize, region: *const usize,
            row: usize, slice: usize, host: $host, count: u32, wait: *const Pointer, event: *mut Pointer,
        ) -> i32 {
            let (pitches, host) = (Pitches { row: row as u64, slice: slice as u64 }, Box::new(Address(host as usize)));
            enqueue(blocking, Events(count, wait, event), |Driver { runtime, handles, .. }, wait| {
                let region = pixels(handles.get(image), origin, region)?;
                runtime.enqueue_image_transfer(handles.get(queue), region, Direction::$direction, pitches, host, wait)
            })
        }
    )*};
}

host_transfers! {
    Read: clEnqueueReadImage, *mut c_void;
    Write: clEnqueueWriteImage, *const c_void;
}

pub unsafe extern "C" fn clEnqueueCopyImage(
    queue: Pointer,
    source: Pointer,
    target: Pointer,
    source_origin: *const usize,
    target_origin: *const usize,
    region: *const usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |Driver { runtime, handles, .. }, wait| {
        let source = pixels(handles.get(source), source_origin, region)?;
        runtime.enqueue_copy_image(
            handles.get(queue),
            source,
            handles.get(target),
            triple(target_origin, "the origin")?,
            wait,
        )
    })
}

pub unsafe extern "C" fn clEnqueueCopyImageToBuffer(
    queue: Pointer,
    image: Pointer,
    buffer: Pointer,
    origin: *const usize,
    region: *const usize,
    offset: usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |Driver { runtime, handles, .. }, wait| {
        let region = pixels(handles.get(image), origin, region)?;
        runtime.enqueue_copy_with_buffer(
            handles.get(queue),
            region,
            Direction::Read,
            handles.get(buffer),
            offset as u64,
            wait,
        )
    })
}

pub unsafe extern "C" fn clEnqueueCopyBufferToImage(
    queue: Pointer,
    buffer: Pointer,
    image: Pointer,
    offset: usize,
    origin: *const usize,
    region: *const usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |Driver { runtime, handles, .. }, wait| {
        let region = pixels(handles.get(image), origin, region)?;
        runtime.enqueue_copy_with_buffer(
            handles.get(queue),
            region,
            Direction::Write,
            handles.get(buffer),
            offset as u64,
            wait,
        )
    })
}

pub unsafe extern "C" fn clEnqueueFillImage(
    queue: Pointer,
    image: Pointer,
    color: *const c_void,
    origin: *const usize,
    region: *const usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |Driver { runtime, handles, .. }, wait| {
        let region = pixels(handles.get(image), origin, region)?;
        let (scalar, components) = runtime.color_type(region.image)?;
        required(color, "the colour")?;
        let mut given = scalar.decode(std::slice::from_raw_parts(color.cast(), components * scalar.size()));
        let color = std::array::from_fn(|_| given.next().map_or(0.0, |number| number.to_float()));
        runtime.enqueue_fill_image(handles.get(queue), region, color, wait)
    })
}
