//! The `webgpu` device on native wgpu.

use std::error::Error;

use wgpu::Features;

use super::probe::probe;
use clscope::device::{AdapterFacts, Profile, SubGroupProbe};
use clscope_webgpu::{Interop, WebGpu};

pub fn open() -> Result<(Profile, WebGpu), Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options))?;
    let for_textures = Features::FLOAT32_FILTERABLE | Features::BGRA8UNORM_STORAGE;
    let wanted = Features::TIMESTAMP_QUERY | Features::SHADER_F16 | Features::SUBGROUP | for_textures;
    let descriptor = wgpu::DeviceDescriptor {
        required_features: adapter.features() & wanted,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    let profile = Profile::from_adapter(&facts(adapter.get_info(), &device.limits(), probe(&device, &queue)))?;
    let sub_group_sizes = profile.sub_groups.hardware_sizes();
    let interop = Interop { import: |_, _| Err("the native driver shares no buffers".into()), export: |_| None };
    Ok((profile, WebGpu::new(device, queue, sub_group_sizes, interop)))
}

fn facts(info: wgpu::AdapterInfo, limits: &wgpu::Limits, probe: Option<SubGroupProbe>) -> AdapterFacts {
    let limits = [
        ("maxBufferSize", limits.max_buffer_size),
        ("maxStorageBufferBindingSize", limits.max_storage_buffer_binding_size),
        ("maxStorageBuffersPerShaderStage", limits.max_storage_buffers_per_shader_stage.into()),
        ("maxComputeWorkgroupStorageSize", limits.max_compute_workgroup_storage_size.into()),
        ("maxComputeInvocationsPerWorkgroup", limits.max_compute_invocations_per_workgroup.into()),
        ("maxComputeWorkgroupSizeX", limits.max_compute_workgroup_size_x.into()),
        ("maxComputeWorkgroupSizeY", limits.max_compute_workgroup_size_y.into()),
        ("maxComputeWorkgroupSizeZ", limits.max_compute_workgroup_size_z.into()),
    ];
    AdapterFacts {
        description: info.name,
        features: probe.iter().map(|_| "subgroups".to_owned()).collect(),
        subgroup_min_size: Some(info.subgroup_min_size.into()),
        subgroup_max_size: Some(info.subgroup_max_size.into()),
        probe,
        limits: limits.map(|(name, limit)| (name.to_owned(), limit)).into(),
        ..Default::default()
    }
}
