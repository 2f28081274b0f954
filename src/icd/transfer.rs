//! Commands on buffers.

use std::ffi::c_void;

use super::c::{Address, Pointer, list, required, triple};
use super::call::{Events, enqueue};
use super::driver::Driver;
use clscope::cl::{Direction, Extent, Rectangle, Result, require};

fn linear(offset: usize, other_offset: usize, size: usize) -> Result<Extent> {
    Ok(Extent::Linear { offset: offset as u64, other_offset: other_offset as u64, size: size as u64 })
}

/// `pitches` are the row and slice pitches of this side, then of the other.
unsafe fn rectangular(origins: [*const usize; 2], region: *const usize, pitches: [usize; 4]) -> Result<Extent> {
    let side = |index: usize| -> Result<_> {
        let (row_pitch, slice_pitch) = (pitches[2 * index] as u64, pitches[2 * index + 1] as u64);
        Ok(Rectangle { origin: triple(origins[index], "an origin")?, row_pitch, slice_pitch })
    };
    Ok(Extent::Rectangular { this: side(0)?, other: side(1)?, region: triple(region, "the region")? })
}

macro_rules! host_transfers {
    ($($direction:ident: $linear:ident, $rectangular:ident, $host:ty;)*) => {$(
        pub unsafe extern "C" fn $linear(
            queue: Pointer, buffer: Pointer, blocking: u32, offset: usize, size: usize, host: $host,
            count: u32, wait: *const Pointer, event: *mut Pointer,
        ) -> i32 {
            let (extent, events) = (linear(offset, 0, size), Events(count, wait, event));
            transfer(queue, buffer, Direction::$direction, extent, Address(host as usize), blocking, events)
        }

        pub unsafe extern "C" fn $rectangular(
            queue: Pointer, buffer: Pointer, blocking: u32,
            origin: *const usize, host_origin: *const usize, region: *const usize,
            row: usize, slice: usize, host_row: usize, host_slice: usize, host: $host,
            count: u32, wait: *const Pointer, event: *mut Pointer,
        ) -> i32 {
            let extent = rectangular([origin, host_origin], region, [row, slice, host_row, host_slice]);
            let events = Events(count, wait, event);
            transfer(queue, buffer, Direction::$direction, extent, Address(host as usize), blocking, events)
        }
    )*};
}

host_transfers! {
    Read: clEnqueueReadBuffer, clEnqueueReadBufferRect, *mut c_void;
    Write: clEnqueueWriteBuffer, clEnqueueWriteBufferRect, *const c_void;
}

unsafe fn transfer(
    queue: Pointer,
    buffer: Pointer,
    direction: Direction,
    extent: Result<Extent>,
    host: Address,
    blocking: u32,
    events: Events,
) -> i32 {
    enqueue(blocking, events, |Driver { runtime, handles, .. }, wait| {
        require!(host.0 != 0, INVALID_VALUE, "the host pointer is NULL");
        runtime.enqueue_buffer_transfer(
            handles.get(queue),
            handles.get(buffer),
            direction,
            extent?,
            Box::new(host),
            wait,
        )
    })
}

unsafe fn copy(queue: Pointer, source: Pointer, target: Pointer, extent: Result<Extent>, events: Events) -> i32 {
    enqueue(0, events, |Driver { runtime, handles, .. }, wait| {
        runtime.enqueue_copy_buffer(handles.get(queue), handles.get(source), handles.get(target), extent?, wait)
    })
}

pub unsafe extern "C" fn clEnqueueCopyBuffer(
    queue: Pointer,
    source: Pointer,
    target: Pointer,
    source_offset: usize,
    target_offset: usize,
    size: usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    copy(queue, source, target, linear(source_offset, target_offset, size), Events(count, wait, event))
}

pub unsafe extern "C" fn clEnqueueCopyBufferRect(
    queue: Pointer,
    source: Pointer,
    target: Pointer,
    source_origin: *const usize,
    target_origin: *const usize,
    region: *const usize,
    source_row: usize,
    source_slice: usize,
    target_row: usize,
    target_slice: usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    let extent =
        rectangular([source_origin, target_origin], region, [source_row, source_slice, target_row, target_slice]);
    copy(queue, source, target, extent, Events(count, wait, event))
}

pub unsafe extern "C" fn clEnqueueFillBuffer(
    queue: Pointer,
    buffer: Pointer,
    pattern: *const c_void,
    pattern_size: usize,
    offset: usize,
    size: usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |Driver { runtime, handles, .. }, wait| {
        required(pattern, "the pattern")?;
        let pattern = std::slice::from_raw_parts(pattern.cast(), pattern_size);
        runtime.enqueue_fill_buffer(handles.get(queue), handles.get(buffer), pattern, offset as u64, size as u64, wait)
    })
}

pub unsafe extern "C" fn clEnqueueMigrateMemObjects(
    queue: Pointer,
    memory_count: u32,
    memories: *const Pointer,
    flags: u64,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |Driver { runtime, handles, .. }, wait| {
        runtime.enqueue_migrate(
            handles.get(queue),
            &handles.all(list(memories, memory_count, "the memory objects")?),
            flags,
            wait,
        )
    })
}
