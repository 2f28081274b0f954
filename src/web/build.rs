//! `wasm_engine.rs` adds the simulator's compiled kernels to the table of functions, whose size the linker would fix.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg-bins=--growable-table");
    }
}
