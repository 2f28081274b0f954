//! Contexts, queues, and the calls that every kind of object has.

use std::ffi::{CString, c_char, c_void};
use std::io::Write;
use std::ptr::null;
use std::sync::Arc;

use super::c::{Pointer, list, properties};
use super::call::{create, is_set, say, status};
use super::driver::Driver;
use clscope::cl::constants::CONTEXT_PLATFORM;
use clscope::cl::{Context, ContextOptions, Device, Error, ErrorObserver, KernelOutput, Kind, Result, error, require};
use clscope::compiler::diagnostic::LocatedDiagnostic;

type ErrorCallback = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;
pub type Notify = Option<unsafe extern "C" fn(Pointer, *mut c_void)>;

pub fn check_callback(has_callback: bool, user_data: *mut c_void) -> Result<()> {
    require!(has_callback || user_data.is_null(), INVALID_VALUE, "there is user data but no callback");
    Ok(())
}

fn print(output: &KernelOutput, diagnostics: &[LocatedDiagnostic]) {
    let mut stdout = std::io::stdout().lock();
    let _ = stdout.write_all(output.printf.as_bytes()).and_then(|()| stdout.flush());
    diagnostics.iter().for_each(|diagnostic| say(&diagnostic.rendered));
    output.findings.iter().for_each(|finding| say(&finding.rendered));
}

unsafe fn error_observer(notify: ErrorCallback, user_data: *mut c_void) -> Result<Option<ErrorObserver>> {
    check_callback(notify.is_some(), user_data)?;
    let (Some(notify), user_data) = (notify, user_data as usize) else { return Ok(None) };
    Ok(Some(Arc::new(move |error: &Error| {
        let message = CString::new(error.to_string().replace('\0', "")).unwrap_or_default();
        notify(message.as_ptr(), null(), 0, user_data as Pointer);
    })))
}

unsafe fn create_context(
    driver: &mut Driver,
    list: *const isize,
    on_error: Option<ErrorObserver>,
    devices: impl FnOnce(&Driver) -> Result<Vec<Device>>,
) -> Result<Context> {
    let properties = properties(list, |value| value as u64);
    for (_, platform) in properties.iter().flatten().filter(|(name, _)| *name == CONTEXT_PLATFORM) {
        driver.runtime.check(Kind::Platform, driver.handles.get(*platform as Pointer))?;
    }
    let options = ContextOptions {
        properties,
        check: is_set("CLSCOPE_CHECK"),
        may_simulate: super::devices::named().is_none(),
        observer: Some(Arc::new(print)),
        on_error,
    };
    let devices = devices(driver)?;
    driver.runtime.create_context(&devices, options)
}

pub unsafe extern "C" fn clCreateContext(
    properties: *const isize,
    count: u32,
    devices: *const Pointer,
    notify: ErrorCallback,
    user_data: *mut c_void,
    code: *mut i32,
) -> Pointer {
    create(code, |driver| {
        let on_error = error_observer(notify, user_data)?;
        create_context(driver, properties, on_error, |driver| {
            Ok(driver.handles.all(list(devices, count, "the device list")?))
        })
    })
}

pub unsafe extern "C" fn clCreateContextFromType(
    properties: *const isize,
    device_type: u64,
    notify: ErrorCallback,
    user_data: *mut c_void,
    code: *mut i32,
) -> Pointer {
    create(code, |driver| {
        let on_error = error_observer(notify, user_data)?;
        create_context(driver, properties, on_error, |driver| {
            driver.runtime.devices(driver.runtime.platform(), device_type)
        })
    })
}

pub unsafe extern "C" fn clCreateCommandQueue(
    context: Pointer,
    device: Pointer,
    properties: u64,
    code: *mut i32,
) -> Pointer {
    create(code, |Driver { runtime, handles, .. }| {
        runtime.create_queue(handles.get(context), Some(handles.get(device)), properties)
    })
}

pub unsafe extern "C" fn clCreateCommandQueueWithProperties(
    context: Pointer,
    device: Pointer,
    list: *const u64,
    code: *mut i32,
) -> Pointer {
    let list = properties(list, u64::from);
    create(code, |Driver { runtime, handles, .. }| {
        runtime.create_queue_with_properties(handles.get(context), Some(handles.get(device)), list.as_deref())
    })
}

macro_rules! reference_counts {
    ($($kind:ident: $retain:ident, $release:ident;)*) => {$(
        pub extern "C" fn $retain(object: Pointer) -> i32 {
            status(|driver| driver.runtime.retain(Kind::$kind, driver.handles.get(object)))
        }

        pub extern "C" fn $release(object: Pointer) -> i32 {
            status(|driver| driver.runtime.release(Kind::$kind, driver.handles.get(object)))
        }
    )*};
}

reference_counts! {
    Device: clRetainDevice, clReleaseDevice;
    Context: clRetainContext, clReleaseContext;
    Queue: clRetainCommandQueue, clReleaseCommandQueue;
    Memory: clRetainMemObject, clReleaseMemObject;
    Sampler: clRetainSampler, clReleaseSampler;
    Program: clRetainProgram, clReleaseProgram;
    Kernel: clRetainKernel, clReleaseKernel;
    Event: clRetainEvent, clReleaseEvent;
}

unsafe fn on_destroy(kind: Kind, object: Pointer, notify: Notify, user_data: *mut c_void) -> i32 {
    status(|Driver { runtime, handles, .. }| {
        runtime.check(kind, handles.get(object))?;
        let notify = notify.ok_or_else(|| error!(INVALID_VALUE, "the callback is NULL"))?;
        let (address, user_data) = (object as usize, user_data as usize);
        runtime.on_destroy(
            kind,
            handles.get(object),
            Box::new(move || notify(address as Pointer, user_data as Pointer)),
        )
    })
}

pub unsafe extern "C" fn clSetContextDestructorCallback(
    context: Pointer,
    notify: Notify,
    user_data: *mut c_void,
) -> i32 {
    on_destroy(Kind::Context, context, notify, user_data)
}

pub unsafe extern "C" fn clSetMemObjectDestructorCallback(
    memory: Pointer,
    notify: Notify,
    user_data: *mut c_void,
) -> i32 {
    on_destroy(Kind::Memory, memory, notify, user_data)
}
