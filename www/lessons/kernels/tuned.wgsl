const GROUP = 8;
const BLOCK = 1;
const TILE = GROUP * BLOCK;

@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> tile_a: array<array<f32, GROUP>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, GROUP>;

// A workgroup makes a TILE by TILE piece of c, and each of its
// invocations BLOCK by BLOCK of those elements, GROUP apart.
@compute @workgroup_size(GROUP, GROUP)
fn product(@builtin(local_invocation_id) local_id: vec3u,
           @builtin(workgroup_id) group_id: vec3u) {
  let x = local_id.x;
  let y = local_id.y;
  let left = group_id.x * TILE;
  let top = group_id.y * TILE;
  var sum: array<array<f32, BLOCK>, BLOCK>;

  for (var start = 0u; start < n; start += GROUP) {
    for (var i = 0u; i < TILE; i += GROUP) {
      tile_a[y + i][x] = a[(top + y + i) * n + start + x];
      tile_b[y][x + i] = b[(start + y) * n + left + x + i];
    }
    workgroupBarrier();
    for (var k = 0u; k < GROUP; k++) {
      for (var i = 0u; i < BLOCK; i++) {
        for (var j = 0u; j < BLOCK; j++) {
          sum[i][j] += tile_a[y + i * GROUP][k] * tile_b[k][x + j * GROUP];
        }
      }
    }
    workgroupBarrier();
  }

  for (var i = 0u; i < BLOCK; i++) {
    for (var j = 0u; j < BLOCK; j++) {
      let row = top + y + i * GROUP;
      let column = left + x + j * GROUP;
      c[row * n + column] = sum[i][j];
    }
  }
}
