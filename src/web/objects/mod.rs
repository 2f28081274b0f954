//! The exports behind the object model in `pkg/src/objects`.

mod create;
mod enqueue;
mod info;
mod program;
mod values;

use std::sync::Arc;

use js_sys::Function;
use wasm_bindgen::prelude::*;

use crate::convert::{Exported, Thrown};
use crate::runtime::{create, handle, notify, with};
use clscope::cl::constants::COMPLETE;
use clscope::cl::{Event, Kind, Result, error};
use values::{handles, status};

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
