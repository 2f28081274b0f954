//! Our own text of the toolkit's headers: which `#include`s it stands for, and which of its declarations a program needs.

use std::sync::LazyLock;

use super::Platform;
use super::declarations::Index;

/// The name of the file that holds the declarations. The front end knows it too.
pub const FILE: &str = "<cuda>";

/// The parts of the toolkit that a program has only once it includes them, as bits.
pub type Parts = u32;
const ALWAYS: Parts = 0;
const HALF: Parts = 1;
const BFLOAT16: Parts = 2;
const FP8: Parts = 4;
const GROUPS: Parts = 8;
const WMMA: Parts = 16;
pub(super) const STANDARD: Parts = 1 << 5;
const RANDOM: Parts = 1 << 6;
const LIBCU: Parts = 1 << 7;
const CUB: Parts = 1 << 8;
const THRUST: Parts = 1 << 9;
const TORCH: Parts = 1 << 10;
const HIP: Parts = 1 << 11;
const CUPY: Parts = 1 << 12;
const PYCUDA: Parts = 1 << 13;
const COMPLEX: Parts = 1 << 14;
const SAMPLE_CHECKS: Parts = 1 << 15;
const SAMPLE_MATH: Parts = 1 << 16;
const NARROW_FLOATS: Parts = HALF | BFLOAT16 | FP8;

/// What a header of the user's that is missing may well have included.
pub const USUAL: Parts = NARROW_FLOATS | GROUPS | WMMA | RANDOM | TORCH | STANDARD;

/// These need no `#include`, as their headers include each other. The program only has to name the namespace.
const NAMESPACES: [(&str, Parts); 4] =
    [("std", STANDARD), ("cuda", LIBCU | STANDARD), ("cub", CUB | STANDARD), ("thrust", THRUST | STANDARD)];

/// A file, the part that it belongs to, and what its letters stand for.
type Header = (&'static str, Parts, &'static [(&'static str, &'static str)]);

const COMPLEX_CLASS: &str = include_str!("headers/complex_class.cuh");
const NARROW: &str = include_str!("headers/narrow.cuh");

/// A declaration uses only those before it.
const HEADERS: &[Header] = &[
    (include_str!("headers/macros.cuh"), ALWAYS, &[]),
    (include_str!("headers/types.cuh"), ALWAYS, &[]),
    (include_str!("headers/math.cuh"), ALWAYS, &[]),
    (include_str!("headers/special.cuh"), ALWAYS, &[]),
    (include_str!("headers/intrinsics.cuh"), ALWAYS, &[]),
    (include_str!("headers/memory.cuh"), ALWAYS, &[]),
    (include_str!("headers/language.cuh"), ALWAYS, &[]),
    (include_str!("headers/texture.cuh"), ALWAYS, &[]),
    (include_str!("headers/warp.cuh"), ALWAYS, &[]),
    (include_str!("headers/complex.cuh"), ALWAYS, &[]),
    (include_str!("headers/narrow_bits.cuh"), ALWAYS, &[]),
    (NARROW, HALF, &[("H", "__half"), ("N", "half"), ("A", "half __nv_half nv_half")]),
    (NARROW, BFLOAT16, &[("H", "__nv_bfloat16"), ("N", "bfloat16"), ("A", "nv_bfloat16 __hip_bfloat16")]),
    (include_str!("headers/fp8.cuh"), FP8, &[]),
    (include_str!("headers/groups.cuh"), GROUPS, &[]),
    (include_str!("headers/wmma.cuh"), WMMA, &[]),
    (include_str!("headers/hip.cuh"), HIP, &[]),
    (include_str!("headers/random.cuh"), RANDOM, &[]),
    (include_str!("headers/std.cuh"), STANDARD, &[]),
    (include_str!("headers/utility.cuh"), STANDARD, &[]),
    (include_str!("headers/tuple.cuh"), STANDARD, &[]),
    (include_str!("headers/span.cuh"), STANDARD, &[]),
    (include_str!("headers/libcu.cuh"), LIBCU, &[]),
    (include_str!("headers/cub.cuh"), CUB, &[]),
    (include_str!("headers/thrust.cuh"), THRUST, &[]),
    (COMPLEX_CLASS, COMPLEX, &[("N", "std")]),
    (COMPLEX_CLASS, THRUST, &[("N", "thrust")]),
    (COMPLEX_CLASS, PYCUDA, &[("N", "pycuda")]),
    (include_str!("headers/cupy.cuh"), CUPY, &[]),
    (include_str!("headers/torch.cuh"), TORCH, &[]),
    (include_str!("headers/sample_checks.cuh"), SAMPLE_CHECKS, &[]),
    (include_str!("headers/sample_math.cuh"), SAMPLE_MATH, &[]),
];

/// The headers that our declarations replace, even where the user's folders have them. A name that ends in `/` stands
/// for all under it.
const REPLACED: &[(&str, Parts)] = &[
    (
        "cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h device_types.h \
         device_atomic_functions.h driver_types.h driver_functions.h builtin_types.h vector_types.h vector_functions.h \
         math_constants.h math_functions.h texture_types.h texture_fetch_functions.h surface_functions.h \
         sm_20_atomic_functions.h sm_30_intrinsics.h sm_32_intrinsics.h sm_60_atomic_functions.h sm_61_intrinsics.h \
         cuComplex.h cufft.h cufftXt.h curand.h cuda_profiler_api.h cuda_gl_interop.h cuda_pipeline.h cuda_awbarrier.h \
         cuda_pipeline_primitives.h cudaTypedefs.h nvrtc.h nvml.h nvToolsExt.h nvtx3/ nvfunctional thrust/",
        ALWAYS,
    ),
    ("cuda_fp16.h cuda_fp16.hpp hip/hip_fp16.h", HALF),
    (
        "cuda_bf16.h hip/hip_bf16.h hip/hip_bfloat16.h cublas.h cublas_v2.h cublasLt.h cusparse.h cudnn.h nccl.h cub/",
        HALF | BFLOAT16,
    ),
    ("cuda_fp8.h cuda_fp4.h", NARROW_FLOATS),
    ("torch/ ATen/ c10/ THC/", NARROW_FLOATS | TORCH | STANDARD),
    ("cooperative_groups.h cooperative_groups/ hip/hip_cooperative_groups.h", GROUPS),
    ("mma.h", WMMA | HALF | BFLOAT16),
    ("curand_kernel.h", RANDOM),
    ("complex cuda/std/complex bits/stdc++.h", COMPLEX),
    ("pycuda-complex.hpp", PYCUDA),
    ("cupy/complex.cuh", CUPY | THRUST | STANDARD),
];

/// The headers that our declarations stand in for only if the user does not supply them.
const IF_MISSING: &[(&str, Parts)] =
    &[("helper_cuda.h", SAMPLE_CHECKS), ("helper_math.h", SAMPLE_MATH), ("atomic", LIBCU | STANDARD)];

/// Headers that kernels seldom need, beside C++'s own. One that the user does not supply is taken to be empty.
const OPTIONAL: &str = "assert.h complex.h ctype.h dirent.h dlfcn.h errno.h fcntl.h float.h getopt.h inttypes.h limits.h \
    malloc.h math.h memory.h pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h \
    time.h unistd.h glob.h windows.h omp.h mpi.h Python.h helper_functions.h helper_timer.h helper_string.h \
    helper_gl.h sys/ bits/ arpa/ netinet/ X11/ GL/ GLES3/ GLFW/ EGL/ vulkan/ opencv2/ hip/ pybind11/ \
    alloca.h roctx.h roctracer/ rocprofiler-sdk-roctx/ rocblas/ hipblas/";

/// Macros that a compiler or its command line defines, and no header, beside those that start with `_`.
const BUILD_MACROS: &str = "WIN32 WIN64 MACOSX UNIX NDEBUG DEBUG USE_ROCM true false";

fn lists(names: &str, path: &str) -> bool {
    names.split(' ').any(|name| name == path || (name.ends_with('/') && path.starts_with(name)))
}

/// If our declarations replace this header, the parts that it brings.
pub fn replaces(path: &str, is_missing: bool) -> Option<Parts> {
    let mut rows = REPLACED.iter().chain(IF_MISSING.iter().filter(|_| is_missing));
    rows.find(|(names, _)| lists(names, path)).map(|&(_, parts)| parts)
}

/// Whether a program can be inspected without this header.
pub fn is_optional(path: &str) -> bool {
    !path.contains('.') || lists(OPTIONAL, path)
}

/// The `included` parts, and those whose namespace is among `names`.
pub(super) fn with_named(included: Parts, names: &[&str]) -> Parts {
    NAMESPACES.iter().filter(|(namespace, _)| names.contains(namespace)).fold(included, |parts, (_, more)| parts | more)
}

pub fn is_set_by_build(name: &str) -> bool {
    name.starts_with('_') || lists(BUILD_MACROS, name)
}

/// The parts that a program has before it includes anything.
pub fn at_start(platform: &Platform) -> Parts {
    if platform.is_hip { HIP } else { ALWAYS }
}

static INDEX: LazyLock<Index<Parts>> = LazyLock::new(|| index(|parts| parts));

pub(super) fn index<Tag: Copy>(tag: fn(Parts) -> Tag) -> Index<Tag> {
    let mut index = Index::empty();
    for &(file, part, bindings) in HEADERS {
        index.add(
            file,
            tag(part),
            bindings.iter().map(|&(letter, value)| (letter.to_owned(), value.to_owned())).collect(),
        );
    }
    index
}

/// What follows `name` in its `#define`.
pub fn macro_definition(name: &str, included: Parts) -> Option<String> {
    INDEX.macro_definition(name).filter(|(_, part)| included & part == *part).map(|(definition, _)| definition.clone())
}

/// The declarations that these `names` need, directly or through each other, as one text. The program declares
/// `own_types` itself, as one for NVRTC does with `uint32_t`.
pub fn declarations_for<'a>(names: Vec<&'a str>, own_types: &[&'a str], included: Parts) -> String {
    let parts = with_named(included, &names);
    let needed = INDEX.needed_by(names, own_types, &|_, part| parts & part == part);
    needed.into_iter().flat_map(|(text, _)| [text, "\n"]).collect()
}
