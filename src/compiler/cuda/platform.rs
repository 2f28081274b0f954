//! What a device looks like to a CUDA or HIP program: its predefined macros and its warp.

use crate::compile::has_extension;
use crate::{Input, Target};

/// `__CUDA_ARCH__` on a device that is not NVIDIA's: the H100's, so that few kernels are left out.
const DEFAULT_ARCHITECTURE: u32 = 900;
/// The release whose headers ours follow, as CUDA 13.0 writes it.
const CUDA_VERSION: u32 = 13_000;

/// What the headers' calls of OpenCL's functions need.
const EXTENSIONS: [&str; 4] = ["cl_khr_fp16", "cl_khr_fp64", "cl_khr_subgroups", "cl_khr_subgroup_shuffle"];

pub struct Platform<'a> {
    device: &'a Target,
    pub(super) is_hip: bool,
    /// Whether this is the pass for the host's side of a whole program.
    is_host: bool,
}

impl<'a> Platform<'a> {
    pub fn new(input: &Input, device: &'a Target) -> Self {
        Self { device, is_host: false, is_hip: input.is_hip() }
    }

    pub fn for_side(self, is_host: bool) -> Self {
        Self { is_host, ..self }
    }

    pub fn warp_size(&self) -> u32 {
        self.device.warp_size()
    }

    /// The target for the front end: CUDA has these types and functions on every device.
    pub(super) fn target(&self) -> Target {
        Target {
            pointer_bytes: 8,
            opencl_version: 300,
            extensions: EXTENSIONS.map(str::to_owned).into(),
            features: vec!["__opencl_c_generic_address_space".to_owned()],
            demotes_double_constants: false,
            ..self.device.clone()
        }
    }

    /// Whether the vendor's compiler would name the types in this symbol as our headers do.
    pub(super) fn agrees_with(&self, symbol: &str) -> bool {
        // NVIDIA's headers put their release in these namespaces, and AMD's vectors are instances of a template.
        let is_versioned = ["N6thrust", "N3cub", "N4cuda"].iter().any(|name| symbol.contains(name));
        let is_vector = |lane: &str| (1..=4).any(|count| symbol.contains(&format!("{}{lane}{count}", lane.len() + 1)));
        let lanes = "char uchar short ushort int uint long ulong longlong ulonglong float double";
        let is_amds = || symbol.contains("__nv_") || lanes.split(' ').any(is_vector);
        !(is_versioned || (self.is_hip && self.device.is_amd() && is_amds()))
    }

    /// HIP is compiled as AMD's compiler does for an AMD device, and as nvcc does for any other.
    pub fn predefined(&self, name: &str) -> Option<String> {
        let is_rocm = self.is_hip && self.device.is_amd();
        let number = match name {
            "__clscope_mask" => {
                return Some(if self.warp_size() > 32 { "unsigned long long" } else { "unsigned" }.into());
            }
            "__CUDA_ARCH__" | "__HIP_DEVICE_COMPILE__" if self.is_host => return None,
            "__clscope_warp_size" => self.warp_size(),
            "__HIPCC__" | "__HIP_DEVICE_COMPILE__" if self.is_hip => 1,
            "__HIP__" | "__HIP_PLATFORM_AMD__" if is_rocm => 1,
            "__AMDGCN_WAVEFRONT_SIZE" | "__AMDGCN_WAVEFRONT_SIZE__" if is_rocm => self.warp_size(),
            _ if is_rocm => {
                let mut macros = self.device.macros.iter().filter(|(own, _)| own.starts_with("__"));
                return macros.find(|(own, _)| own == name).map(|(_, value)| value.clone());
            }
            "__HIP_PLATFORM_NVIDIA__" if self.is_hip => 1,
            "__CUDACC__" | "__NVCC__" | "__CUDACC_RELAXED_CONSTEXPR__" => 1,
            "__CUDA_ARCH__" | "__CUDA_ARCH_LIST__" => self.device.cuda_architecture(),
            "CUDA_VERSION" | "CUDART_VERSION" => CUDA_VERSION,
            "__CUDACC_VER_MAJOR__" => CUDA_VERSION / 1000,
            "__CUDACC_VER_MINOR__" | "__CUDACC_VER_BUILD__" => 0,
            _ => return None,
        };
        Some(number.to_string())
    }
}

impl Target {
    fn is_amd(&self) -> bool {
        self.architecture.as_ref().is_some_and(|name| name.starts_with("gfx"))
    }

    pub fn warp_size(&self) -> u32 {
        if self.is_amd() { self.sub_group_size } else { 32 }
    }

    /// `__CUDA_ARCH__`
    pub fn cuda_architecture(&self) -> u32 {
        let number = self.architecture.as_ref().and_then(|name| name.strip_prefix("sm_")?.parse::<u16>().ok());
        number.map_or(DEFAULT_ARCHITECTURE, |number| u32::from(number) * 10)
    }
}

impl Input<'_> {
    pub fn is_hip(&self) -> bool {
        has_extension(self.file_name, &["hip"]) || self.source.contains("hip/hip_")
    }
}
