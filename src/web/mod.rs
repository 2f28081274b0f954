//! The wasm-bindgen exports. They only translate: `pkg/src` is their one caller, and the rules live further in.

#[cfg(target_arch = "wasm32")]
mod allocator;
mod convert;
#[cfg(feature = "execute")]
mod emit;
#[cfg(all(feature = "webgpu", target_arch = "wasm32"))]
mod gpu;
mod inspect;
#[cfg(feature = "execute")]
mod objects;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Tells the package that this instance is about to trap, and why.
    #[wasm_bindgen(js_namespace = host)]
    fn panicked(message: &str);
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        panicked(&panic.to_string());
        console_error_panic_hook::hook(panic);
    }));
}
