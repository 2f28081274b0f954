//! Makes wgpu's pipelines and bind groups from short descriptions.

use std::borrow::Cow;
use std::num::NonZeroU64;

use clscope_compiler::wgsl_out::SUB_GROUP_DIRECTIVES;

/// A binding that a shader declares.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub group: u32,
    pub binding: u32,
    pub ty: wgpu::BindingType,
}

impl Slot {
    pub fn buffer(group: u32, binding: u32, ty: wgpu::BufferBindingType) -> Self {
        Self { group, binding, ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None } }
    }

    /// A uniform whose offset comes with each dispatch. All such are in the first group.
    pub fn dynamic_uniform(binding: u32) -> Self {
        let ty = wgpu::BufferBindingType::Uniform;
        Self {
            group: 0,
            binding,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: None },
        }
    }

    pub fn is_dynamic(&self) -> bool {
        matches!(self.ty, wgpu::BindingType::Buffer { has_dynamic_offset: true, .. })
    }
}

/// What a binding is given.
pub enum Given {
    Buffer(Bound),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

/// The bytes that a binding is given.
pub struct Bound {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Bound {
    pub fn start(buffer: &wgpu::Buffer, size: u64) -> Self {
        Self { buffer: buffer.clone(), offset: 0, size }
    }

    pub fn whole(buffer: &wgpu::Buffer) -> Self {
        Self::start(buffer, buffer.size())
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
        ty: slot.ty,
        count: None,
    };
    let entries: Vec<_> = slots.iter().filter(|slot| slot.group == group).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

/// `given` has each binding's number.
pub fn create_bind_group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    given: &[(u32, Given)],
) -> wgpu::BindGroup {
    let entries = given.iter().map(|(binding, given)| {
        let resource = match given {
            Given::Buffer(Bound { buffer, offset, size }) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: *offset,
                size: NonZeroU64::new(*size),
            }),
            Given::Texture(view) => wgpu::BindingResource::TextureView(view),
            Given::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        };
        wgpu::BindGroupEntry { binding: *binding, resource }
    });
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries.collect::<Vec<_>>() })
}
