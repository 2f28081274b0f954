@group(0) @binding(0) var<storage, read_write> x: array<i32>;
@group(0) @binding(1) var<uniform> n: u32;

// Adds one to the first n elements. There are too few invocations!
@compute @workgroup_size(32)
fn increment(@builtin(global_invocation_id) global_id: vec3u,
             @builtin(num_workgroups) group_count: vec3u) {
  let first = global_id.x;
  let workers = group_count.x * 32;
  if (first < n) {
    x[first] += 1;
  }
}
