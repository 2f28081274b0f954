//! The three shapes of an entry point: it returns a code, makes an object, or enqueues a command.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use super::c::{Pointer, list, put};
use super::driver::{self, Driver};
use clscope::cl::{Code, Error, Event, Handle, Kind, Result, error};

/// Whether an environment variable turns something on.
pub fn is_set(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| !["", "0"].contains(&value.as_str()))
}

/// Writes a line to standard error. A closed one is no reason to fail a call.
pub fn say(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "clscope: {message}");
}

/// Runs an action that takes the driver's lock itself, and returns OpenCL's code for its outcome. A panic becomes an
/// error.
pub fn guarded(action: impl FnOnce() -> Result<()>) -> i32 {
    let outcome = catch_unwind(AssertUnwindSafe(action));
    let error = match outcome {
        Ok(Ok(())) => return 0,
        Ok(Err(error)) => error,
        Err(_panic) => error!(OUT_OF_HOST_MEMORY, "clscope met a fault of its own"),
    };
    if is_set("CLSCOPE_ERRORS") {
        say(&error);
        error.diagnostics.iter().for_each(|diagnostic| say(&diagnostic.rendered));
    }
    error.code.value()
}

/// An entry point that returns only a code.
pub fn status(action: impl FnOnce(&mut Driver) -> Result<()>) -> i32 {
    guarded(|| driver::with(action))
}

/// An entry point that makes an object, and stores its code through the last parameter.
pub unsafe fn create<H: Into<Handle>>(code: *mut i32, action: impl FnOnce(&mut Driver) -> Result<H>) -> Pointer {
    let mut pointer = null_mut();
    let publish = |driver: &mut Driver| {
        let object = action(driver)?;
        pointer = driver.publish(object)?;
        Ok(())
    };
    put(code, status(publish));
    pointer
}

/// The last three parameters of a command: the wait list with its length, and where to put the event.
pub struct Events(pub u32, pub *const Pointer, pub *mut Pointer);

/// An entry point that enqueues a command, and waits for it if `blocking` is set.
pub unsafe fn enqueue(
    blocking: u32,
    events: Events,
    action: impl FnOnce(&mut Driver, &[Event]) -> Result<Event>,
) -> i32 {
    let Events(count, wait_list, output) = events;
    let start = |driver: &mut Driver| {
        let waits = list(wait_list, count, "the wait list")
            .map_err(|error| Error { code: Code::INVALID_EVENT_WAIT_LIST, ..error })?;
        let waits = driver.handles.all(waits);
        let event = action(driver, &waits)?;
        let wait = (blocking != 0).then(|| driver.runtime.begin_wait(&[event])).transpose()?;
        if output.is_null() {
            driver.runtime.release(Kind::Event, event.0)?;
        } else {
            output.write(driver.publish(event)?);
        }
        Result::Ok(wait)
    };
    guarded(|| driver::with(start)?.map_or(Ok(()), driver::block_on))
}
