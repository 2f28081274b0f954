//! Fits a report, which is made in OpenCL's terms, to a CUDA source.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Advice, AdviceKind, EmbeddedShader, Report};
use crate::compiler::diagnostic::Severity;
use crate::compiler::{Compilation, Language};
use crate::device::kernel::BlockKind;
use crate::device::{Driver, Figure, KernelModel};

/// One value that a call of CUDA's runtime would give.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RuntimeAnswer {
    /// Such as `cudaFuncGetAttributes`.
    pub call: &'static str,
    /// The field or output parameter, such as `numRegs`.
    pub name: &'static str,
    pub explanation: &'static str,
    #[serde(flatten)]
    pub figure: Figure,
}

const ATTRIBUTES: &str = "cudaFuncGetAttributes";
const ACTIVE_BLOCKS: &str = "cudaOccupancyMaxActiveBlocksPerMultiprocessor";
const POTENTIAL_BLOCK: &str = "cudaOccupancyMaxPotentialBlockSize";

/// The [`RuntimeAnswer`]s for blocks of `threads`, if it is a CUDA kernel on an NVIDIA device.
pub(super) fn runtime_answers(model: &KernelModel, threads: u64) -> Option<Value> {
    model.declaration.cuda.as_ref().filter(|_| model.profile.driver == Driver::Nvidia)?;
    let shared = model.static_local_bytes();
    let dynamic = shared.map(|bytes| model.profile.limits.local_memory.saturating_sub(bytes)).modelled_unless(false);
    let [block, grid] = model.potential_block(None).map_or([None; 2], |answers| answers.map(Some));
    #[rustfmt::skip]
    let rows = [
        (ATTRIBUTES, "numRegs", "The registers of each thread.", model.usage.as_ref().map(|usage| usage.vector_registers)),
        (ATTRIBUTES, "sharedSizeBytes", "The `__shared__` memory of each block, without the `extern` part.", Some(shared)),
        (ATTRIBUTES, "localSizeBytes", "Each thread's memory that is not in registers.", model.private_bytes()),
        (ATTRIBUTES, "maxThreadsPerBlock", "The largest block that can launch.", Some(model.max_work_group_size)),
        (ATTRIBUTES, "maxDynamicSharedSizeBytes", "The most `extern __shared__` memory, until the host asks for more.", Some(dynamic)),
        (ACTIVE_BLOCKS, "numBlocks", "The blocks of this size that an SM holds at once.", model.active_blocks(threads)),
        (POTENTIAL_BLOCK, "blockSize", "The largest block that reaches the highest occupancy.", block),
        (POTENTIAL_BLOCK, "minGridSize", "The blocks of that size that fill the device.", grid),
    ];
    let answers = rows.into_iter().filter_map(|(call, name, explanation, figure)| {
        Some(RuntimeAnswer { call, name, explanation, figure: figure? })
    });
    Some(json!(answers.collect::<Vec<_>>()))
}

pub(super) fn complete(compilation: &Compilation, report: &mut Report) {
    if compilation.language != Language::Cuda {
        return;
    }
    report.has_main = compilation.has_main;
    report.shaders = EmbeddedShader::all_of(compilation);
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
