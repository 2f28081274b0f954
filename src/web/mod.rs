//! The wasm-bindgen exports.
