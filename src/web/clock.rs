//! The host's clock, by which the core times commands and ends its turns.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

pub fn nanoseconds() -> u64 {
    (now() * 1e6) as u64
}
