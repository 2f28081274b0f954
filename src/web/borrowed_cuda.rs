//! The full module's compiler. It has no C++ front end, and borrows that of the CUDA module through the package.

use wasm_bindgen::prelude::*;

use clscope::compiler::{Compilation, Compiler, Input, Language, Target, compile_opencl, compile_wgsl, transfer};

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(js_name = hasCuda)]
    fn has_cuda() -> bool;

    #[wasm_bindgen(js_name = compileCuda, catch)]
    fn compile_cuda(request: &[u8], read: &dyn Fn(String) -> Option<Vec<u8>>) -> Result<Vec<u8>, js_sys::Error>;
}

pub const COMPILER: Compiler =
    Compiler { reads: |language| language != Language::Cuda || has_cuda(), compile, ..Compiler::WGSL };

fn compile(input: &Input, target: &Target) -> Compilation {
    match input.language() {
        Language::OpenCl => compile_opencl(input, target),
        Language::Wgsl => compile_wgsl(input, target),
        Language::Cuda => transfer::ask(input, target, &|request| {
            compile_cuda(request, &|path| input.includes.read(&path)).map_err(|error| error.message().into())
        }),
    }
}
