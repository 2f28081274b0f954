@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;

// c = a * b, for matrices of n by n that are stored row by row.
@compute @workgroup_size(16, 16)
fn product(@builtin(global_invocation_id) global_id: vec3u) {
  // Work out one element of c. Which should be its row?
  let x = global_id.x;
  let y = global_id.y;
}
