//! `clscope-bindgen INPUT.wasm OUT_DIR NAME keep|strip` writes `NAME.js`, `NAME.d.ts` and `NAME_bg.wasm`, and keeps or
//! strips the names of functions.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, out_dir, name, names] = arguments.as_slice() else {
        bail!("usage: clscope-bindgen INPUT.wasm OUT_DIR NAME keep|strip");
    };
    Bindgen::new()
        .input_path(input)
        .out_name(name)
        .no_modules(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(names == "strip")
        .remove_producers_section(true)
        .generate(out_dir)
}
