//! Makes wgpu's pipelines and bind groups from short descriptions.

use std::borrow::Cow;
use std::num::NonZeroU64;

use clscope_compiler::wgsl_out::SUB_GROUP_DIRECTIVES;

/// A buffer binding that a shader declares.
#[derive(Clone, Copy)]
pub struct Slot {
    pub group: u32,
    pub binding: u32,
    pub ty: wgpu::BufferBindingType,
    /// Its offset comes with each dispatch.
    pub is_dynamic: bool,
}

/// The bytes that a binding is given.
pub struct Bound {
    pub binding: u32,
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Bound {
    pub fn start(binding: u32, buffer: &wgpu::Buffer, size: u64) -> Self {
        Self { binding, buffer: buffer.clone(), offset: 0, size }
    }

    pub fn whole(binding: u32, buffer: &wgpu::Buffer) -> Self {
        Self::start(binding, buffer, buffer.size())
    }
}

pub struct PipelineObjects {
    pub module: wgpu::ShaderModule,
    pub pipeline: wgpu::ComputePipeline,
    /// One for each group up to the highest of the slots.
    pub layouts: Vec<wgpu::BindGroupLayout>,
}

pub fn create_pipeline<'a>(
    device: &wgpu::Device,
    wgsl: &'a str,
    entry_point: &str,
    slots: &[Slot],
    constants: &[(&str, f64)],
) -> PipelineObjects {
    // naga has sub-groups without these directives, and refuses them. Spaces keep the positions of its errors.
    let refused = if cfg!(target_arch = "wasm32") { &[][..] } else { &SUB_GROUP_DIRECTIVES };
    let blank = |text: Cow<'a, str>, directive: &&str| text.replacen(directive, &" ".repeat(directive.len()), 1).into();
    let source = wgpu::ShaderSource::Wgsl(refused.iter().fold(wgsl.into(), blank));
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let groups = slots.iter().map(|slot| slot.group + 1).max().unwrap_or(0);
    let layouts: Vec<_> = (0..groups).map(|group| create_layout(device, slots, group)).collect();
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &layouts.iter().map(Some).collect::<Vec<_>>(),
        ..Default::default()
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(entry_point),
        layout: Some(&layout),
        module: &module,
        entry_point: Some(entry_point),
        compilation_options: wgpu::PipelineCompilationOptions { constants, ..Default::default() },
        cache: None,
    });
    PipelineObjects { module, pipeline, layouts }
}

fn create_layout(device: &wgpu::Device, slots: &[Slot], group: u32) -> wgpu::BindGroupLayout {
    let entry = |slot: &Slot| wgpu::BindGroupLayoutEntry {
        binding: slot.binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty: slot.ty, has_dynamic_offset: slot.is_dynamic, min_binding_size: None },
        count: None,
    };
    let entries: Vec<_> = slots.iter().filter(|slot| slot.group == group).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

pub fn create_bind_group(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, bound: &[Bound]) -> wgpu::BindGroup {
    let entries = bound.iter().map(|Bound { binding, buffer, offset, size }| {
        let range = wgpu::BufferBinding { buffer, offset: *offset, size: NonZeroU64::new(*size) };
        wgpu::BindGroupEntry { binding: *binding, resource: wgpu::BindingResource::Buffer(range) }
    });
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries.collect::<Vec<_>>() })
}
