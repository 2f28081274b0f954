//! Kernels and their launches.

use std::ffi::{c_char, c_void};

use super::c::{Address, Pointer, put, put_list, required, text};
use super::call::{Events, create, enqueue, status};
use super::driver::Driver;
use clscope::cl::{Event, Result, WorkSize, require};

pub unsafe extern "C" fn clCreateKernel(program: Pointer, name: *const c_char, code: *mut i32) -> Pointer {
    create(code, |driver| {
        required(name, "the name")?;
        driver.runtime.create_kernel(driver.handles.get(program), &text(name))
    })
}

pub unsafe extern "C" fn clCreateKernelsInProgram(
    program: Pointer,
    room: u32,
    output: *mut Pointer,
    count: *mut u32,
) -> i32 {
    status(|driver| {
        let program = driver.handles.get(program);
        let total = driver.runtime.creatable_kernels(program)?.len() as u32;
        if output.is_null() || total == 0 {
            put(count, total);
            return Ok(());
        }
        require!(room >= total, INVALID_VALUE, "the program has {total} kernels, and the output has room for {room}");
        let kernels = driver.runtime.create_kernels(program)?;
        put_list(kernels.into_iter().map(|kernel| driver.publish(kernel)).collect::<Result<_>>()?, room, output, count)
    })
}

pub unsafe extern "C" fn clCloneKernel(kernel: Pointer, code: *mut i32) -> Pointer {
    create(code, |driver| driver.runtime.clone_kernel(driver.handles.get(kernel)))
}

pub unsafe extern "C" fn clSetKernelArg(kernel: Pointer, index: u32, size: usize, value: *const c_void) -> i32 {
    status(|Driver { runtime, handles, .. }| {
        runtime.set_raw_argument(handles.get(kernel), index, size, &Address(value as usize), &|address| {
            handles.get(address as Pointer)
        })
    })
}

pub unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: Pointer,
    kernel: Pointer,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |driver, wait| {
        require!((1..=3).contains(&dimensions), INVALID_WORK_DIMENSION, "work_dim must be 1, 2 or 3, not {dimensions}");
        let read =
            |sizes: *const usize| (0..dimensions as usize).map(|axis| *sizes.add(axis) as u64).collect::<Vec<_>>();
        let [offset, global, local] = [offset, global, local].map(|sizes| (!sizes.is_null()).then(|| read(sizes)));
        // A null global size is an empty range.
        let global = global.unwrap_or_else(|| vec![0; dimensions as usize]);
        let size = WorkSize { offset: offset.as_deref(), global: &global, local: local.as_deref() };
        launch(driver, queue, kernel, Some(size), wait)
    })
}

pub unsafe extern "C" fn clEnqueueTask(
    queue: Pointer,
    kernel: Pointer,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |driver, wait| launch(driver, queue, kernel, None, wait))
}

/// With no `size`, the launch is a task.
fn launch(
    driver: &mut Driver,
    queue: Pointer,
    kernel: Pointer,
    size: Option<WorkSize>,
    wait: &[Event],
) -> Result<Event> {
    let Driver { runtime, handles, recorder, .. } = driver;
    let (queue, kernel) = (handles.get(queue), handles.get(kernel));
    match recorder {
        Some(recorder) => recorder.enqueue(runtime, queue, kernel, size, wait),
        None => runtime.enqueue_launch(queue, kernel, size, None, wait),
    }
}
