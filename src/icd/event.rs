//! Events, markers, barriers and waiting.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use super::c::{Pointer, list, required};
use super::call::{Events, create, enqueue, guarded, status};
use super::driver::{self, Driver};
use clscope::cl::constants::TRUE;
use clscope::cl::{Handle, Kind, error, require};

pub unsafe extern "C" fn clCreateUserEvent(context: Pointer, code: *mut i32) -> Pointer {
    create(code, |driver| driver.runtime.create_user_event(driver.handles.get(context)))
}

pub extern "C" fn clSetUserEventStatus(event: Pointer, value: i32) -> i32 {
    status(|driver| driver.runtime.set_user_event_status(driver.handles.get(event), value))
}

pub unsafe extern "C" fn clSetEventCallback(
    event: Pointer,
    awaited: i32,
    notify: Option<unsafe extern "C" fn(Pointer, i32, *mut c_void)>,
    user_data: *mut c_void,
) -> i32 {
    status(|Driver { runtime, handles, .. }| {
        runtime.check(Kind::Event, handles.get(event))?;
        let notify = notify.ok_or_else(|| error!(INVALID_VALUE, "the callback is NULL"))?;
        let (address, user_data) = (event as usize, user_data as usize);
        // The callback may use the event, which the application may have released by then.
        let handle: Handle = handles.get(event);
        let callback = move |reached| {
            notify(address as Pointer, reached, user_data as Pointer);
            status(|driver| driver.runtime.release(Kind::Event, handle));
        };
        runtime.on_event_status(handle.into(), awaited, Box::new(callback))?;
        runtime.retain(Kind::Event, handle)
    })
}

pub unsafe extern "C" fn clWaitForEvents(count: u32, events: *const Pointer) -> i32 {
    guarded(|| {
        let events = list(events, count, "the event list")?;
        driver::block_on(driver::with(|driver| driver.runtime.begin_wait(&driver.handles.all(events)))?)
    })
}

pub extern "C" fn clFlush(queue: Pointer) -> i32 {
    status(|driver| driver.runtime.check(Kind::Queue, driver.handles.get(queue)))
}

pub unsafe extern "C" fn clFinish(queue: Pointer) -> i32 {
    enqueue(TRUE, Events(0, null(), null_mut()), |driver, wait| {
        driver.runtime.enqueue_marker(driver.handles.get(queue), wait)
    })
}

pub unsafe extern "C" fn clEnqueueMarkerWithWaitList(
    queue: Pointer,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |driver, wait| {
        driver.runtime.enqueue_marker(driver.handles.get(queue), wait)
    })
}

pub unsafe extern "C" fn clEnqueueBarrierWithWaitList(
    queue: Pointer,
    count: u32,
    wait: *const Pointer,
    event: *mut Pointer,
) -> i32 {
    enqueue(0, Events(count, wait, event), |driver, wait| {
        driver.runtime.enqueue_barrier(driver.handles.get(queue), wait)
    })
}

pub unsafe extern "C" fn clEnqueueMarker(queue: Pointer, event: *mut Pointer) -> i32 {
    enqueue(0, Events(0, null(), event), |driver, wait| {
        required(event, "the place for the event")?;
        driver.runtime.enqueue_marker(driver.handles.get(queue), wait)
    })
}

pub unsafe extern "C" fn clEnqueueBarrier(queue: Pointer) -> i32 {
    clEnqueueBarrierWithWaitList(queue, 0, null(), null_mut())
}

pub unsafe extern "C" fn clEnqueueWaitForEvents(queue: Pointer, count: u32, events: *const Pointer) -> i32 {
    enqueue(0, Events(0, null(), null_mut()), |Driver { runtime, handles, .. }, _| {
        let events = list(events, count, "the event list")?;
        require!(count > 0, INVALID_VALUE, "name at least one event to wait for");
        events.iter().try_for_each(|event| runtime.check(Kind::Event, handles.get(*event)))?;
        runtime.enqueue_barrier(handles.get(queue), &handles.all(events))
    })
}
