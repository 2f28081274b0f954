const GROUP = 256;

@group(0) @binding(0) var<storage> in: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> best: array<i32, GROUP>;

// out[group] is the largest of that workgroup's values. Only the
// first n values count, and every workgroup has at least one.
@compute @workgroup_size(GROUP)
fn largest(@builtin(global_invocation_id) global_id: vec3u,
           @builtin(local_invocation_id) local_id: vec3u,
           @builtin(workgroup_id) group_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  let group = group_id.x;
  // Your code goes here.
}
