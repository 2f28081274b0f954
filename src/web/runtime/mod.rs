//! The exports behind `pkg/src/objects/runtime.ts`: one runtime for each instance, with handles as JavaScript numbers.

mod launch;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::task::Wake;

use js_sys::Function;
use wasm_bindgen::prelude::*;

use crate::convert::Exported;
use clscope::backend::Activity;
use clscope::cl::{Handle, Result, Runtime, error};
use clscope::device::Profile;

thread_local! {
    static RUNTIME: RefCell<Runtime> = RefCell::new(Runtime::with_compiler(crate::clock::nanoseconds, crate::INSPECTOR.compiler));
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
pub fn create<H: Into<Handle>>(action: impl FnOnce(&mut Runtime) -> Result<H>) -> Result<f64> {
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
    let profile = crate::convert::profile(resolved)?;
    Ok(create(|runtime| runtime.add_model(profile))?)
}

/// Drops all of the application's references to an object, once JavaScript has collected its wrapper.
#[wasm_bindgen]
pub fn forget(object: f64) -> Exported<()> {
    Ok(with(|runtime| {
        runtime.release_all(handle(object));
        Ok(())
    })?)
}

/// A number that is no handle names no object.
pub fn handle<H: From<Handle>>(number: f64) -> H {
    Handle::from_bits(number as u64).into()
}

pub fn number_of(object: impl Into<Handle>) -> f64 {
    object.into().to_bits() as f64
}

/// Calls one of the package's own functions, which only schedule work and do not throw.
pub fn notify(function: &Function, argument: &JsValue) {
    let _ = function.call1(&JsValue::UNDEFINED, argument);
}
