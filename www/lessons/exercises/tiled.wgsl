const TILE = 16;

@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> tile_a: array<array<f32, TILE>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, TILE>;

// c = a * b, for matrices of n by n that are stored row by row.
@compute @workgroup_size(TILE, TILE)
fn product(@builtin(global_invocation_id) global_id: vec3u,
           @builtin(local_invocation_id) local_id: vec3u) {
  let x = local_id.x;
  let y = local_id.y;
  let column = global_id.x;
  let row = global_id.y;
  if (row < n && column < n) {
    var sum = 0.0;
    for (var k = 0u; k < n; k++) {
      sum += a[row * n + k] * b[k * n + column];
    }
    c[row * n + column] = sum;
  }
}
