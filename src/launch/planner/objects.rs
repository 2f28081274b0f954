//! Makes the object model's program, buffers, images and samplers for a launch.

use super::Planner;
use crate::cl::constants::*;
use crate::cl::*;
use crate::launch::image::{Filter, ImageSpec, SamplerSpec};
use crate::launch::plan::{Declared, at};

impl Planner<'_> {
    /// Builds `source`, together with the units in the launch's `link`.
    pub(super) fn build(&mut self, source: Source, options: &str) -> Result<Program> {
        let (others, files) = (&self.launch.document.link, source.files.clone());
        let program = self.runtime.create_program(self.context, source)?;
        let mut objects = vec![self.track(program)];
        if others.is_empty() {
            return self.runtime.build_program(program, &[], options).map(|()| program);
        }
        self.runtime.compile_program(program, &[], options, &[])?;
        for (index, unit) in others.iter().enumerate() {
            let object = self.runtime.create_program(self.context, unit.source(index, files.clone()))?;
            objects.push(self.track(object));
            self.runtime.compile_program(object, &[], &unit.options, &[]).map_err(at(&format!("link[{index}]")))?;
        }
        let (linked, outcome) = self.runtime.link_program(self.context, &[], "", &objects)?;
        self.track(linked);
        outcome.map(|()| linked)
    }

    pub(super) fn create_sampler(&mut self, spec: &SamplerSpec) -> Result<Sampler> {
        let (addressing, filter) = (spec.addressing as u32, spec.filter as u32);
        let sampler = self.runtime.create_sampler(self.context, spec.normalized, addressing, filter)?;
        self.track(sampler);
        let addressing = [spec.addressing_v, spec.addressing_w].map(|mode| mode.map(|mode| mode as u32));
        let min_filter = spec.min_filter.unwrap_or(spec.filter) as u32;
        let blends_levels = matches!(spec.mipmap_filter, Some(Filter::Linear));
        let levels = [spec.lod_min_clamp.unwrap_or(0.0), spec.lod_max_clamp.unwrap_or(f32::MAX)];
        let comparison = spec.compare.map(|comparison| comparison as u32);
        self.runtime.extend_sampler(sampler, addressing, min_filter, blends_levels, levels, comparison)?;
        Ok(sampler)
    }

    pub(super) fn create_buffer(&mut self, size: u64, bytes: Option<&[u8]>, field: &str) -> Result<Memory> {
        let host = bytes.as_ref().map(|bytes| HostData::new(bytes));
        let memory = self.runtime.create_buffer(self.context, flags(bytes), size, host).map_err(at(field))?;
        Ok(self.track(memory))
    }

    pub(super) fn create_image(
        &mut self,
        spec: &ImageSpec,
        size: u64,
        mut bytes: Option<&[u8]>,
        field: &str,
    ) -> Result<Memory> {
        let mut shape = spec.shape;
        if spec.levels > 1 || spec.format.order == DEPTH {
            let memory = self.runtime.create_mipmapped_image(self.context, spec.format, &shape, spec.levels, bytes);
            return Ok(self.track(memory.map_err(at(field))?));
        }
        if shape.image_type == MEM_OBJECT_IMAGE1D_BUFFER {
            let memory = self.create_buffer(size, bytes.take(), field)?;
            shape.buffer = Some(self.keep(Declared { memory, element: None, size, region: None }).memory);
        }
        let host = bytes.as_ref().map(|bytes| HostData::new(bytes));
        let memory =
            self.runtime.create_image(self.context, flags(bytes), spec.format, &shape, host).map_err(at(field))?;
        Ok(self.track(memory))
    }
}

fn flags(bytes: Option<&[u8]>) -> u64 {
    MEM_READ_WRITE | bytes.map_or(0, |_| MEM_COPY_HOST_PTR)
}
