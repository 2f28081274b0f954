//! Fits a report, which is made in OpenCL's terms, to a CUDA source.

use super::{Advice, AdviceKind, Report};
use crate::compiler::diagnostic::Severity;
use crate::compiler::{Compilation, Language};
use crate::device::kernel::BlockKind;

pub(super) fn complete(compilation: &Compilation, report: &mut Report) {
    if compilation.language != Language::Cuda {
        return;
    }
    for kernel in &mut report.kernels {
        // The notes are about OpenCL's drivers, and CUDA has no attribute for the size of a warp.
        kernel.notes.clear();
        kernel.advice.retain(|advice| advice.kind != AdviceKind::IgnoredAttribute);
        for advice in kernel.advice.iter_mut().filter(|advice| advice.kind == AdviceKind::DivergentBarrier) {
            advice.severity = Severity::Note;
            advice.message = "this barrier is under a condition that can differ between threads; those that do not \
                              reach it must exit, or the result is undefined"
                .to_owned();
        }
        let mut blocks = kernel.local_memory.blocks.iter();
        if let Some(block) = blocks.find(|block| block.kind == BlockKind::Argument && block.bytes == 0) {
            let message = "this `extern __shared__` array has no size yet, so shared memory and occupancy leave it \
                           out; give `shared`, or the build option -shared=BYTES";
            let at = kernel.advice.partition_point(|it| (it.kind as u8) < AdviceKind::UnsetLocalArgument as u8);
            let (kind, severity, position) = (AdviceKind::UnsetLocalArgument, Severity::Note, block.position.clone());
            kernel.advice.insert(at, Advice { kind, severity, message: message.into(), position, related: Vec::new() });
        }
        kernel.reword(Language::Cuda);
    }
}
