//! Creating samplers.

use super::Runtime;
use super::properties::pick_properties;
use crate::enumerants::*;
use crate::error::Result;
use crate::handle::{Context, Sampler};
use crate::object::sampler::SamplerObject;
use crate::{error, require};
use clscope_compiler::texture::SamplerBits;

/// Each mode, and its `CLK_*` bits in OpenCL C.
const ADDRESSING_MODES: [(u32, u32); 5] = [
    (ADDRESS_NONE, 0),
    (ADDRESS_CLAMP_TO_EDGE, 2),
    (ADDRESS_CLAMP, 4),
    (ADDRESS_REPEAT, 6),
    (ADDRESS_MIRRORED_REPEAT, 8),
];

const FILTER_MODES: [(u32, u32); 2] = [(FILTER_NEAREST, 0x10), (FILTER_LINEAR, 0x20)];

impl Runtime {
    /// `clCreateSampler`
    pub fn create_sampler(
        &mut self,
        context: Context,
        normalized: bool,
        addressing: u32,
        filter: u32,
    ) -> Result<Sampler> {
        self.objects.get(context)?;
        let bits_of = |modes: &[(u32, u32)], mode: u32, prefix: &str| {
            let found = modes.iter().find(|(known, _)| *known == mode).map(|(_, bits)| *bits);
            found.ok_or_else(|| error!(INVALID_VALUE, "{} is not one of the {prefix}* constants", spell(mode)))
        };
        let bits = u32::from(normalized)
            | bits_of(&ADDRESSING_MODES, addressing, "CL_ADDRESS_")?
            | bits_of(&FILTER_MODES, filter, "CL_FILTER_")?;
        self.objects.require_images(context)?;
        let sampler = SamplerObject { context, normalized, addressing, filter, bits, properties: None };
        self.objects.insert(sampler, Some(context.0))
    }

    /// Gives a new sampler what only WGSL's have: addressing modes of their own for the second and third axes, a filter
    /// for minifying, blending and a range of mip levels, and a comparison, as [`SamplerBits::LESS`] describes it.
    pub fn extend_sampler(
        &mut self,
        sampler: Sampler,
        addressing: [Option<u32>; 2],
        min_filter: u32,
        blends_levels: bool,
        level_range: [f32; 2],
        comparison: Option<u32>,
    ) -> Result<()> {
        // `CL_ADDRESS_NONE` has no bits, and clamps to the edge.
        let bits_of = |mode| ADDRESSING_MODES[1..].iter().find(|row| row.0 == mode).unwrap_or(&ADDRESSING_MODES[1]).1;
        let addressing = addressing.map(|mode| mode.map_or(0, bits_of));
        let bits = SamplerBits(self.objects.get(sampler)?.bits).minifying(min_filter == FILTER_LINEAR);
        let bits = bits.with_level_range(level_range).ok_or_else(|| {
            error!(
                INVALID_VALUE,
                "`lodMinClamp` and `lodMaxClamp` must be in that order, and multiples of 0.25 from 0 on"
            )
        })?;
        self.objects[sampler].bits = bits.extended(addressing, blends_levels, comparison).0;
        Ok(())
    }

    /// `clCreateSamplerWithProperties`, whose names are those of the sampler's queries.
    pub fn create_sampler_with_properties(
        &mut self,
        context: Context,
        properties: Option<&[(u64, u64)]>,
    ) -> Result<Sampler> {
        self.objects.get(context)?;
        let names = ["CL_SAMPLER_NORMALIZED_COORDS", "CL_SAMPLER_ADDRESSING_MODE", "CL_SAMPLER_FILTER_MODE"];
        let [normalized, addressing, filter] = pick_properties(properties.unwrap_or_default(), names)?;
        let mode = |value: Option<u64>, default| value.map_or(default, |value| u32::try_from(value).unwrap_or(0));
        require!(normalized <= Some(1), INVALID_VALUE, "CL_SAMPLER_NORMALIZED_COORDS must be CL_TRUE or CL_FALSE");
        let (addressing, filter) = (mode(addressing, ADDRESS_CLAMP), mode(filter, FILTER_NEAREST));
        let sampler = self.create_sampler(context, normalized != Some(0), addressing, filter)?;
        self.objects[sampler].properties = properties.map(<[_]>::to_vec);
        Ok(sampler)
    }
}
