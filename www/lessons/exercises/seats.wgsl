const ROW = 100;

@group(0) @binding(0) var<storage, read_write> tickets: array<u32>;

@compute @workgroup_size(4)
fn seats(@builtin(global_invocation_id) global_id: vec3u,
         @builtin(local_invocation_id) local_id: vec3u,
         @builtin(workgroup_id) group_id: vec3u) {
  let i = global_id.x;
  // ROW times the number of the workgroup, plus the place in it.
  tickets[i] = i;
}
