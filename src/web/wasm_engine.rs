//! Lets the simulator run the kernels that it compiles. `pkg/src/wasm/compiled-kernels.ts` is the other half.
//!
//! A kernel's entry is put in this module's table of functions, so that a call of it does not pass through JavaScript.

#![expect(unsafe_code, reason = "code that is made at run time cannot be called without it")]

use std::cell::Cell;
use std::ptr;

use wasm_bindgen::prelude::*;

use clscope::backend::simulator::{HostFunction, Policy, WasmEngine, set_wasm_engine};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = host, js_name = forcedEngine)]
    fn forced_engine() -> Option<String>;
    /// Gives the entry's index in the table.
    #[wasm_bindgen(js_namespace = host, js_name = addKernel)]
    fn add_kernel(module: &[u8], memory: JsValue, table: JsValue, host_function: u32) -> Option<u32>;
    #[wasm_bindgen(js_namespace = host, js_name = removeKernel)]
    fn remove_kernel(table: JsValue, index: u32);
}

type Entry = extern "C" fn(u32, u32, u32, u32, u32, u32) -> u32;

thread_local! {
    /// Points to the `&mut HostFunction` of the running [`call`].
    static HOST: Cell<*mut ()> = const { Cell::new(ptr::null_mut()) };
}

pub fn install() {
    set_wasm_engine(WasmEngine {
        policy: || match forced_engine().as_deref() {
            Some("interpreted") => Policy::Never,
            Some("compiled") => Policy::Always,
            _ => Policy::WhenRepaid,
        },
        instantiate: |module| {
            add_kernel(
                module,
                wasm_bindgen::memory(),
                wasm_bindgen::function_table(),
                (answer as *const ()).addr() as u32,
            )
        },
        call,
        release: |index| remove_kernel(wasm_bindgen::function_table(), index),
    });
}

fn call(index: u32, [a, b, c, d, e, f]: [u32; 6], mut host: &mut HostFunction) -> u32 {
    HOST.set((&raw mut host).cast());
    // SAFETY: in wasm a function's pointer is its index in the table, and the engine checks the entry's type at the call.
    // The entry touches only memory whose address the simulator has exposed to it, within bounds that it tests.
    let entry = unsafe { std::mem::transmute::<*const (), Entry>(ptr::with_exposed_provenance(index as usize)) };
    entry(a, b, c, d, e, f)
}

extern "C" fn answer(a: u32, b: u32, c: u32, first: u64, second: u64) -> u64 {
    // SAFETY: only an entry calls this, so `call` is on the stack, and is not using its `host`.
    let host = unsafe { &mut *HOST.get().cast::<&mut HostFunction>() };
    host([a, b, c], [first, second])
}
