//! Programs. A build has ended, and its callback has run, when its call returns.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use super::c::{Pointer, list, put, required, text};
use super::call::{create, status};
use super::context::{Notify, check_callback};
use super::driver::Driver;
use clscope::cl::{Code, Kind, Program, Runtime, Source, error, require};

pub unsafe extern "C" fn clCreateProgramWithSource(
    context: Pointer,
    count: u32,
    strings: *mut *const c_char,
    lengths: *const usize,
    code: *mut i32,
) -> Pointer {
    create(code, |Driver { runtime, handles, .. }| {
        runtime.check(Kind::Context, handles.get(context))?;
        require!(count > 0, INVALID_VALUE, "a program needs at least one string");
        let mut bytes = Vec::new();
        for (index, &string) in list(strings, count, "the strings")?.iter().enumerate() {
            required(string, "a string")?;
            bytes.extend(match if lengths.is_null() { 0 } else { *lengths.add(index) } {
                0 => CStr::from_ptr(string).to_bytes(),
                // Many programs count the NUL in a length.
                length => std::slice::from_raw_parts(string.cast(), length)
                    .split(|byte| *byte == 0)
                    .next()
                    .unwrap_or_default(),
            });
        }
        let source = clscope::text::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes));
        let files = Arc::new(|path: &str| std::fs::read(path).ok());
        runtime.create_program(handles.get(context), Source { files: Some(files), ..Source::new(source) })
    })
}

pub unsafe extern "C" fn clCreateProgramWithBinary(
    context: Pointer,
    count: u32,
    devices: *const Pointer,
    lengths: *const usize,
    binaries: *mut *const u8,
    statuses: *mut i32,
    code: *mut i32,
) -> Pointer {
    create(code, |Driver { runtime, handles, .. }| {
        let (lengths, binaries) = (list(lengths, count, "the lengths")?, list(binaries, count, "the binaries")?);
        let mut pairs = Vec::new();
        for (index, device) in list(devices, count, "the device list")?.iter().enumerate() {
            let bytes = if binaries[index].is_null() {
                &[]
            } else {
                std::slice::from_raw_parts(binaries[index], lengths[index])
            };
            if !statuses.is_null() {
                statuses.add(index).write(Runtime::check_binary(bytes).map_or_else(|error| error.code.value(), |()| 0));
            }
            pairs.push((handles.get(*device), bytes));
        }
        runtime.create_program_with_binaries(handles.get(context), &pairs)
    })
}

pub unsafe extern "C" fn clCreateProgramWithBuiltInKernels(
    context: Pointer,
    _: u32,
    _: *const Pointer,
    _: *const c_char,
    code: *mut i32,
) -> Pointer {
    create::<Program>(code, |driver| {
        driver.runtime.check(Kind::Context, driver.handles.get(context))?;
        Err(error!(INVALID_VALUE, "no device has built-in kernels"))
    })
}

/// Calls the application's callback if the build was attempted, even if it failed, and returns `code`.
unsafe fn notified(code: i32, program: Pointer, notify: Notify, user_data: *mut c_void) -> i32 {
    let failures = [Code::BUILD_PROGRAM_FAILURE, Code::COMPILE_PROGRAM_FAILURE, Code::LINK_PROGRAM_FAILURE];
    if let Some(notify) = notify.filter(|_| code == 0 || failures.map(Code::value).contains(&code)) {
        notify(program, user_data);
    }
    code
}

pub unsafe extern "C" fn clBuildProgram(
    program: Pointer,
    count: u32,
    devices: *const Pointer,
    options: *const c_char,
    notify: Notify,
    user_data: *mut c_void,
) -> i32 {
    let code = status(|Driver { runtime, handles, .. }| {
        check_callback(notify.is_some(), user_data)?;
        runtime.build_program(
            handles.get(program),
            &handles.all(list(devices, count, "the device list")?),
            &text(options),
        )
    });
    notified(code, program, notify, user_data)
}

pub unsafe extern "C" fn clCompileProgram(
    program: Pointer,
    count: u32,
    devices: *const Pointer,
    options: *const c_char,
    header_count: u32,
    headers: *const Pointer,
    names: *mut *const c_char,
    notify: Notify,
    user_data: *mut c_void,
) -> i32 {
    let code = status(|Driver { runtime, handles, .. }| {
        check_callback(notify.is_some(), user_data)?;
        let names = list(names, header_count, "the headers' names")?.iter().map(|name| text(*name));
        let headers: Vec<_> = names.zip(handles.all(list(headers, header_count, "the headers")?)).collect();
        runtime.compile_program(
            handles.get(program),
            &handles.all(list(devices, count, "the device list")?),
            &text(options),
            &headers,
        )
    });
    notified(code, program, notify, user_data)
}

pub unsafe extern "C" fn clLinkProgram(
    context: Pointer,
    count: u32,
    devices: *const Pointer,
    options: *const c_char,
    input_count: u32,
    inputs: *const Pointer,
    notify: Notify,
    user_data: *mut c_void,
    code: *mut i32,
) -> Pointer {
    let mut linked = null_mut();
    let outcome = status(|driver| {
        check_callback(notify.is_some(), user_data)?;
        let devices = driver.handles.all(list(devices, count, "the device list")?);
        let inputs = driver.handles.all(list(inputs, input_count, "the programs")?);
        let (program, outcome) =
            driver.runtime.link_program(driver.handles.get(context), &devices, &text(options), &inputs)?;
        linked = driver.publish(program)?;
        outcome
    });
    put(code, notified(outcome, linked, notify, user_data));
    linked
}
