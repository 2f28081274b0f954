enable subgroups;

@group(0) @binding(0) var<storage> in: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: array<atomic<u32>>;

@compute @workgroup_size(64)
fn add_up(@builtin(global_invocation_id) global_id: vec3u,
          @builtin(subgroup_invocation_id) lane: u32) {
  let i = global_id.x;
  let sum = in[i];
  atomicAdd(&total[0], sum);
}
