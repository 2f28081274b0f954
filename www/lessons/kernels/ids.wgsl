@group(0) @binding(0) var<storage, read_write> places: array<u32>;
@group(0) @binding(1) var<storage, read_write> groups: array<u32>;

@compute @workgroup_size(4)
fn ids(@builtin(global_invocation_id) global_id: vec3u,
       @builtin(local_invocation_id) local_id: vec3u,
       @builtin(workgroup_id) group_id: vec3u) {
  let i = global_id.x;
  places[i] = local_id.x;
  groups[i] = group_id.x;
}
