const SWAP = 0;

@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;

// c = a * b, for matrices of n by n that are stored row by row.
@compute @workgroup_size(16, 16)
fn product(@builtin(global_invocation_id) global_id: vec3u) {
  var row = global_id.x;
  var column = global_id.y;
  if (SWAP == 1) {
    row = global_id.y;
    column = global_id.x;
  }
  var sum = 0.0;
  for (var k = 0u; k < n; k++) {
    sum += a[row * n + k] * b[k * n + column];
  }
  c[row * n + column] = sum;
}
