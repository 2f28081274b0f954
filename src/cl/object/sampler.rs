//! A sampler: how a kernel reads an image.

use crate::handle::Context;

pub struct SamplerObject {
    pub context: Context,
    pub normalized: bool,
    pub addressing: u32,
    pub filter: u32,
    /// As a sampler literal of OpenCL C.
    pub bits: u32,
    /// `CL_SAMPLER_PROPERTIES`
    pub properties: Option<Vec<(u64, u64)>>,
}
