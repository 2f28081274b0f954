//! A panic traps, and takes the instance with it. The package makes a new one, and needs the message for its error.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Tells the package that this instance is about to trap, and why.
    #[wasm_bindgen(js_namespace = host)]
    fn panicked(message: &str);
}

pub fn report_to_host() {
    std::panic::set_hook(Box::new(|panic| {
        panicked(&panic.to_string());
        console_error_panic_hook::hook(panic);
    }));
}
