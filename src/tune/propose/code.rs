//! Tells whether two builds give a kernel the same code.

use crate::compiler::ir::{Module, Op};
use crate::compiler::passes::extract_kernel;

/// A text that is equal for two builds of a kernel if they differ only in their source positions, or in other kernels.
pub fn fingerprint(module: &Module, kernel: usize) -> String {
    let module = extract_kernel(module, kernel);
    let kernel = &module.kernels[0];
    let bounds = kernel.cuda.as_ref().map(|cuda| [cuda.max_threads, cuda.min_blocks]);
    // The module's own text leaves out all of these.
    let mut text = format!("{module} {} {bounds:?}", kernel.attributes);
    for function in &module.functions {
        text.extend(function.variables.iter().map(|variable| format!(" {}/{}", variable.size, variable.align)));
        function.body.visit(&mut |instruction| {
            if let Op::Loop { unroll, .. } = instruction.op {
                text += &format!(" {unroll:?}");
            }
        });
    }
    text
}
