//! The exports behind `pkg/src/objects`: one runtime for each instance, with handles as JavaScript numbers.

mod create;
mod enqueue;
mod info;
pub mod launch;
mod program;
mod result;
pub mod values;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::task::Wake;

use js_sys::Function;
use wasm_bindgen::prelude::*;

use crate::convert::{Exported, Thrown};
use clscope::backend::Activity;
use clscope::cl::constants::COMPLETE;
use clscope::cl::{Event, Handle, Kind, Result, Runtime, error};
use clscope::device::Profile;
use values::{handle, handles, notify, number_of, status};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

thread_local! {
    static RUNTIME: RefCell<Runtime> = RefCell::new(Runtime::with_compiler(|| (now() * 1e6) as u64, crate::INSPECTOR.compiler));
    /// Whether JavaScript has already been asked to poll, so that a stream of commands asks only once.
    static IS_POLL_DUE: Cell<bool> = const { Cell::new(false) };
}

/// Lends the runtime to `action`. The application's code can run meanwhile, as when it reads a header, and gets an error
/// if it calls back into the runtime.
pub fn with<T>(action: impl FnOnce(&mut Runtime) -> Result<T>) -> Result<T> {
    RUNTIME.with(|runtime| match runtime.try_borrow_mut() {
        Ok(mut runtime) => action(&mut runtime),
        Err(_) => Err(error!(INVALID_OPERATION, "clscope cannot be called while it is reading a file")),
    })
}

/// As [`with`], for a call that makes an object.
fn create<H: Into<Handle>>(action: impl FnOnce(&mut Runtime) -> Result<H>) -> Result<f64> {
    with(action).map(number_of)
}

/// Wakes the runtime by asking JavaScript for a call of [`poll`].
struct PollRequester(Function);

impl Wake for PollRequester {
    fn wake(self: Arc<Self>) {
        if !IS_POLL_DUE.replace(true) {
            notify(&self.0, &JsValue::UNDEFINED);
        }
    }
}

/// Adds the built-in models and gives the platform. `wake` must schedule a `poll`, not call it at once.
#[wasm_bindgen]
pub fn open_platform(#[wasm_bindgen(unchecked_param_type = "() => void")] wake: Function) -> Exported<f64> {
    Ok(create(|runtime| {
        runtime.set_waker(Arc::new(PollRequester(wake)).into());
        Profile::models().try_for_each(|profile| runtime.add_model(profile).map(drop))?;
        Ok(runtime.platform())
    })?)
}

/// Does a moment's work and runs the callbacks that are due. Tells whether there is more to do without being woken.
#[wasm_bindgen]
pub fn poll() -> Exported<bool> {
    let outcome = with(|runtime| Ok((runtime.poll(), runtime.take_callbacks()))).map(|(activity, callbacks)| {
        let is_busy = matches!(activity, Activity::Busy { .. }) || !callbacks.is_empty();
        callbacks.into_iter().for_each(|callback| callback());
        is_busy
    });
    IS_POLL_DUE.set(false);
    Ok(outcome?)
}

/// Gives the device that simulates a model.
#[wasm_bindgen]
pub fn add_model(#[wasm_bindgen(unchecked_param_type = "ResolvedDevice")] resolved: &JsValue) -> Exported<f64> {
    let profile = super::convert::profile(resolved)?;
    Ok(create(|runtime| runtime.add_model(profile))?)
}

#[wasm_bindgen]
pub fn add_live_device(backend: super::gpu::LiveBackend, is_default: bool) -> Exported<f64> {
    let (profile, backend) = backend.into_parts();
    Ok(create(|runtime| {
        let device = runtime.add_live_device(profile, backend)?;
        if is_default {
            runtime.make_default(device);
        }
        Ok(device)
    })?)
}

fn kind(noun: &str) -> Result<Kind> {
    Kind::ALL
        .iter()
        .copied()
        .find(|kind| kind.noun() == noun)
        .ok_or_else(|| error!(INVALID_VALUE, "there is no {noun}"))
}

#[wasm_bindgen]
pub fn retain(object: f64, noun: &str) -> Exported<()> {
    Ok(with(|runtime| runtime.retain(kind(noun)?, handle(object)))?)
}

#[wasm_bindgen]
pub fn release(object: f64, noun: &str) -> Exported<()> {
    Ok(with(|runtime| runtime.release(kind(noun)?, handle(object)))?)
}

/// Drops all of the application's references to an object, once JavaScript has collected its wrapper.
#[wasm_bindgen]
pub fn forget(object: f64) -> Exported<()> {
    Ok(with(|runtime| {
        runtime.release_all(handle(object));
        Ok(())
    })?)
}

#[wasm_bindgen]
pub fn release_context_objects(context: f64) -> Exported<()> {
    Ok(with(|runtime| runtime.release_everything_in(handle(context)))?)
}

#[wasm_bindgen]
pub fn on_destroy(
    object: f64,
    noun: &str,
    #[wasm_bindgen(unchecked_param_type = "() => void")] callback: Function,
) -> Exported<()> {
    Ok(with(|runtime| {
        runtime.on_destroy(kind(noun)?, handle(object), Box::new(move || notify(&callback, &JsValue::UNDEFINED)))
    })?)
}

#[wasm_bindgen]
pub fn on_event_status(
    event: f64,
    awaited: f64,
    #[wasm_bindgen(unchecked_param_type = "(status: number) => void")] callback: Function,
) -> Exported<()> {
    let callback = Box::new(move |status: i32| notify(&callback, &status.into()));
    Ok(with(|runtime| runtime.on_event_status(handle(event), status(awaited)?, callback))?)
}

#[wasm_bindgen]
pub fn set_user_event_status(event: f64, value: f64) -> Exported<()> {
    Ok(with(|runtime| runtime.set_user_event_status(handle(event), status(value)?))?)
}

/// Calls `done` once all `events` have ended, with an error or with nothing.
#[wasm_bindgen]
pub fn wait_for_events(
    events: &[f64],
    #[wasm_bindgen(unchecked_param_type = "(failure: unknown) => void")] done: Function,
) -> Exported<()> {
    let events = handles::<Event>(events);
    Ok(with(|runtime| {
        let shared = Arc::new((runtime.begin_wait(&events)?, done));
        for event in events {
            let shared = shared.clone();
            // Only the callback of the event that ends last holds the sole reference, and gets past `into_inner`.
            let ended = move |_| {
                let Some((wait, done)) = Arc::into_inner(shared) else { return };
                notify(&done, &with(|runtime| runtime.end_wait(wait)).err().map(Thrown::from).into());
            };
            runtime.on_event_status(event, COMPLETE, Box::new(ended))?;
        }
        Ok(())
    })?)
}

#[wasm_bindgen]
pub fn cancel_command(event: f64) -> Exported<()> {
    Ok(with(|runtime| runtime.cancel(handle(event)))?)
}
