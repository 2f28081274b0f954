const TILE = 16u;
const PADDING = 0u;

@group(0) @binding(0) var<storage> rows: array<f32>;
@group(0) @binding(1) var<storage, read_write> dots: array<f32>;
@group(0) @binding(2) var<uniform> n: u32;

alias Tile = array<array<f32, TILE + PADDING>, TILE>;
var<workgroup> left: Tile;
var<workgroup> right: Tile;

// The dot product of each row of an n×n matrix with each
// other, n a multiple of TILE.
@compute @workgroup_size(TILE, TILE)
fn main(@builtin(workgroup_id) group: vec3u,
        @builtin(local_invocation_id) own: vec3u) {
  let corner = group.xy * TILE;
  var sum = 0.0;
  for (var start = 0u; start < n; start += TILE) {
    let column = start + own.x;
    left[own.y][own.x] = rows[(corner.y + own.y) * n + column];
    right[own.y][own.x] = rows[(corner.x + own.y) * n + column];
    workgroupBarrier();
    for (var k = 0u; k < TILE; k++) {
      sum += left[own.y][k] * right[own.x][k];
    }
    workgroupBarrier();
  }
  dots[(corner.y + own.y) * n + corner.x + own.x] = sum;
}
