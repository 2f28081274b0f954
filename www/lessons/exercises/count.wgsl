@group(0) @binding(0) var<storage> in: array<u32>;
@group(0) @binding(1) var<storage, read_write> count: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;

// Counts the odd numbers among the first n.
@compute @workgroup_size(64)
fn count_odd(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  if (i < n && in[i] % 2 == 1) {
    count[0] += 1;
  }
}
