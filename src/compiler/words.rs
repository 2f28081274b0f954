//! Puts a message that was written in OpenCL's terms into those of the user's language.

use crate::Language;
use crate::diagnostic::Diagnostic;

/// Of two that overlap, the longer is first.
const WGSL_TERMS: &[(&str, &str)] = &[
    ("a work-group of ", "a `@workgroup_size` of "),
    ("bytes of local memory", "bytes of `var<workgroup>` memory"),
    ("this barrier is under", "this `workgroupBarrier` or other barrier is under"),
    ("(CL_KERNEL_WORK_GROUP_SIZE)", "(maxComputeInvocationsPerWorkgroup)"),
    ("(CL_DEVICE_MAX_WORK_ITEM_SIZES)", "(maxComputeWorkgroupSizeX, Y and Z)"),
    ("(CL_DEVICE_LOCAL_MEM_SIZE)", "(maxComputeWorkgroupStorageSize)"),
    ("a work-item", "an invocation"),
    ("work-item", "invocation"),
    ("work-group", "workgroup"),
    ("sub-group", "subgroup"),
    ("global nor local memory", "storage nor workgroup memory"),
    ("local memory", "workgroup memory"),
    ("local bytes", "workgroup bytes"),
    ("local size", "workgroup size"),
    ("global memory", "storage memory"),
    ("global size", "grid size"),
    ("the NDRange", "the grid"),
    ("OpenCL ", "WGSL "),
];

const CUDA_TERMS: &[(&str, &str)] = &[
    ("(CL_KERNEL_WORK_GROUP_SIZE)", "(maxThreadsPerBlock)"),
    ("(CL_DEVICE_MAX_WORK_ITEM_SIZES)", "(maxThreadsDim)"),
    ("(CL_DEVICE_LOCAL_MEM_SIZE)", "(sharedMemPerBlock)"),
    ("work-item", "thread"),
    ("work-group", "block"),
    ("sub-group", "warp"),
    ("local memory", "shared memory"),
    ("local bytes", "shared bytes"),
    ("local size", "block size"),
    ("global size", "number of threads"),
    ("the NDRange", "the grid"),
    ("recursively, which OpenCL C does not allow", "recursively, which clscope runs only in a whole program"),
    ("OpenCL C", "CUDA"),
    ("OpenCL ", "CUDA "),
];

impl Language {
    /// OpenCL's phrases, each with this language's. The page and the command line have a generated copy.
    pub fn terms(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Language::OpenCl => &[],
            Language::Wgsl => WGSL_TERMS,
            Language::Cuda => CUDA_TERMS,
        }
    }

    /// Every phrase is prose, so the user's own names stay as they are.
    pub fn reword(self, message: &mut String) {
        self.terms().iter().for_each(|(theirs, ours)| *message = message.replace(theirs, ours));
    }

    pub fn reword_diagnostic(self, diagnostic: &mut Diagnostic) {
        std::iter::once(&mut diagnostic.message).chain(&mut diagnostic.hint).for_each(|text| self.reword(text));
    }
}
