const GROUP = 64;

@group(0) @binding(0) var<storage> a: array<i32>;
@group(0) @binding(1) var<storage> b: array<i32>;
@group(0) @binding(2) var<storage, read_write> total: array<atomic<i32>>;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> partial: array<i32, GROUP>;

// Adds a[i] * b[i] to total[0], for each i below n.
@compute @workgroup_size(GROUP)
fn dot_product(@builtin(global_invocation_id) global_id: vec3u,
               @builtin(local_invocation_id) local_id: vec3u,
               @builtin(num_workgroups) group_count: vec3u) {
  let me = local_id.x;
  let workers = group_count.x * GROUP;
  for (var i = global_id.x; i < n; i += workers) {
    atomicAdd(&total[0], a[i] * b[i]);
  }
}
