//! Measures which work-items share a sub-group on native wgpu. `pkg/src/gpu/probe.ts` does the same on the web.

use clscope::device::SubGroupProbe;

/// Every device can launch it, and with three dimensions it shows hardware that makes sub-groups of tiles.
const LOCAL: [u64; 3] = [16, 4, 2];
const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> items: array<vec4u>;
@compute @workgroup_size(16, 4, 2)
fn main(
  @builtin(local_invocation_index) index: u32,
  @builtin(subgroup_size) size: u32,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  items[index] = vec4u(size, subgroupMin(index) / size, lane, 0);
}";

/// `None` if the device has no sub-groups, or fails to run the shader.
pub fn probe(device: &wgpu::Device, queue: &wgpu::Queue) -> Option<SubGroupProbe> {
    use wgpu::BufferUsages;
    if !device.features().contains(wgpu::Features::SUBGROUP) {
        return None;
    }
    let errors = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let size = 16 * LOCAL.iter().product::<u64>();
    let [items, staging] =
        [BufferUsages::STORAGE | BufferUsages::COPY_SRC, BufferUsages::MAP_READ | BufferUsages::COPY_DST].map(
            |usage| {
                device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
            },
        );
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: items.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&items, 0, &staging, 0, size);
    queue.submit([encoder.finish()]);
    if pollster::block_on(errors.pop()).is_some() {
        return None;
    }
    staging.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely()).ok()?;
    let bytes = staging.get_mapped_range(..).ok()?;
    let items: &[[u32; 4]] = bytemuck::cast_slice(&bytes);
    let lanes = items.iter().map(|&[_, sub_group, lane, _]| [sub_group.into(), lane.into()]).collect();
    Some(SubGroupProbe { size: items[0][0].into(), local: LOCAL, lanes })
}
