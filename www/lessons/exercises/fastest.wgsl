const GROUP = 8;
const BLOCK = 4;
const TILE = GROUP * BLOCK;

@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;

// A workgroup makes a TILE by TILE piece of c, and each of its
// invocations BLOCK by BLOCK of those elements, GROUP apart.
// The side n may be any number.
@compute @workgroup_size(GROUP, GROUP)
fn product(@builtin(local_invocation_id) local_id: vec3u,
           @builtin(workgroup_id) group_id: vec3u) {
  let x = local_id.x;
  let y = local_id.y;
  let left = group_id.x * TILE;
  let top = group_id.y * TILE;
  for (var i = 0u; i < BLOCK; i++) {
    for (var j = 0u; j < BLOCK; j++) {
      let row = top + y + i * GROUP;
      let column = left + x + j * GROUP;
      if (row < n && column < n) {
        var sum = 0.0;
        for (var k = 0u; k < n; k++) {
          sum += a[row * n + k] * b[k * n + column];
        }
        c[row * n + column] = sum;
      }
    }
  }
}
