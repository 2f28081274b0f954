//! What the front end needs to know about a device.

use crate::transfer::{Decode, Encode};

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Target {
    /// The size of a pointer and of `size_t`: 4 or 8.
    pub pointer_bytes: u32,
    /// `__OPENCL_VERSION__`, such as 120 or 300.
    pub opencl_version: u32,
    /// Extension names, such as `cl_khr_fp16`. Each is also a macro.
    pub extensions: Vec<String>,
    /// OpenCL C 3.0 feature macros, such as `__opencl_c_subgroups`.
    pub features: Vec<String>,
    /// The vendor compiler's own macros, as name and replacement.
    pub macros: Vec<(String, String)>,
    pub images: bool,
    /// Whether `double` is done with integers, which is slow enough to tell the user.
    pub has_software_doubles: bool,
    /// Whether expressions such as `float4 * 0.5` compile, with the constant as a float. A vendor's compiler refuses them.
    pub demotes_double_constants: bool,
    /// Such as `sm_90` or `gfx906`.
    pub architecture: Option<String>,
    /// The usual size of a sub-group.
    pub sub_group_size: u32,
}

impl Target {
    /// A 64-bit device with images and no extension, for the compilations that no real device asks for.
    pub const PLAIN: Self = Self {
        pointer_bytes: 8,
        opencl_version: 300,
        extensions: Vec::new(),
        features: Vec::new(),
        macros: Vec::new(),
        images: true,
        has_software_doubles: false,
        demotes_double_constants: false,
        architecture: None,
        sub_group_size: 32,
    };

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension == name)
    }
}
