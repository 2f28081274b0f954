//! Libraries that we lack. A program that uses one gets a single error that names it, in place of one for each use.

use clscope::compiler::Compilation;
use clscope::compiler::diagnostic::{Diagnostic, Missing};
use clscope::compiler::source::Span;

struct Library {
    name: &'static str,
    /// How its headers' paths start, and how the names in them do. A part of the runtime has no header of its own.
    header: &'static str,
    names: &'static [&'static str],
}

const fn library(name: &'static str, header: &'static str, names: &'static [&'static str]) -> Library {
    Library { name, header, names }
}

const LIBRARIES: &[Library] = &[
    library("cuBLAS", "cublas", &["cublas", "CUBLAS_"]),
    library("Thrust", "thrust/", &["thrust", "device_vector", "host_vector", "device_ptr"]),
    library("cuFFT", "cufft", &["cufft", "CUFFT_"]),
    library("cuSPARSE", "cusparse", &["cusparse", "CUSPARSE_"]),
    library("cuSOLVER", "cusolver", &["cusolver", "CUSOLVER_"]),
    library("cuDNN", "cudnn", &["cudnn", "CUDNN_"]),
    library(
        "cuRAND's host interface",
        "curand.h",
        &["curandGenerat", "curandCreate", "curandSet", "curandStatus", "CURAND_"],
    ),
    library("CUB's device-wide algorithms", "cub/", &["Device", "CachingDeviceAllocator"]),
    library("CUTLASS", "cutlass/", &["cutlass"]),
    library("NCCL", "nccl", &["nccl"]),
    library("NPP", "npp", &["npp", "Npp"]),
    library("NVRTC", "nvrtc", &["nvrtc"]),
    library("NVML", "nvml", &["nvml"]),
    library(
        "CUDA's driver interface",
        "cuda.h",
        &["cuInit", "cuCtx", "cuDevice", "cuModule", "cuMem", "CUdevice", "CUcontext", "CUresult"],
    ),
    library("CUDA's graphs", "", &["cudaGraph_t", "cudaGraphExec", "cudaStreamBeginCapture", "hipGraph_t"]),
    library("texture references", "", &["cudaBindTexture", "cudaUnbindTexture", "cudaTextureType"]),
    library("hipBLAS", "hipblas", &["hipblas"]),
    library("rocBLAS", "rocblas", &["rocblas"]),
    library("PyTorch", "torch/", &["torch"]),
    library("OpenCV", "opencv", &["cv"]),
    library("OpenGL", "GL/", &["gl", "GL"]),
    library("OpenMP's functions", "omp.h", &["omp_"]),
    library("the helpers for files and images of CUDA's samples", "helper_", &["sdk"]),
    library("MPI", "mpi.h", &["MPI_"]),
    library("POSIX threads", "pthread.h", &["pthread_"]),
];

impl Library {
    /// The first `#include` of one of its headers.
    fn include(&self, compilation: &Compilation) -> Option<Span> {
        compilation.sources.files().iter().find_map(|file| {
            let is_included = |&(at, _): &(usize, &str)| {
                let before =
                    file.text[..at].strip_suffix(['<', '"']).and_then(|it| it.trim_end().strip_suffix("include"));
                before.and_then(|it| it.trim_end().strip_suffix('#')).is_some_and(|it| !it.trim_end().ends_with("//"))
            };
            let (start, _) = file.text.match_indices(self.header).find(is_included)?;
            Some(file.span(start..start + file.text[start..].find(['>', '"', '\n'])?))
        })
    }

    fn explains(&self, error: &Diagnostic) -> bool {
        if let Some(Missing::Header(path)) = &error.missing {
            return !self.header.is_empty() && path.starts_with(self.header);
        }
        let quoted = error.message.split(['`', '\'']).skip(1).step_by(2).flat_map(|name| name.split("::"));
        quoted.into_iter().any(|word| self.names.iter().any(|start| word.starts_with(start)))
    }
}

/// Replaces the errors of a failed compilation, if a library is behind any of them. The others often follow from those.
pub fn blame_library(compilation: &mut Compilation) {
    let errors = || compilation.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    let blame = |library: &Library| {
        let error = errors().find(|error| library.explains(error))?;
        Some((library.name, if library.header.is_empty() { error.span } else { library.include(compilation)? }))
    };
    let found: Vec<_> = LIBRARIES.iter().filter_map(blame).collect();
    if let Some(&(_, span)) = found.first() {
        let names = found.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(" and ");
        let error = Diagnostic::error(span, format!("this program uses {names}, which clscope does not have"));
        compilation.diagnostics =
            vec![error.with_hint("its own kernels can still be inspected, and run one at a time")];
    }
}
