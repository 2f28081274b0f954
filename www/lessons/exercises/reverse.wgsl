const GROUP = 64;

@group(0) @binding(0) var<storage> in: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
var<workgroup> row: array<i32, GROUP>;

// Should reverse each workgroup's values, and on some GPUs it seems to.
@compute @workgroup_size(GROUP)
fn reverse(@builtin(global_invocation_id) global_id: vec3u,
           @builtin(local_invocation_id) local_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  row[me] = in[i];
  out[i] = row[GROUP - 1 - me];
}
