const TILE = 32;
const ROWS = 8;
const PAD = 0;

@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<array<f32, TILE + PAD>, TILE>;

// Transposes a matrix whose side n is a multiple of TILE.
@compute @workgroup_size(TILE, ROWS)
fn transpose(@builtin(local_invocation_id) local_id: vec3u,
             @builtin(workgroup_id) group_id: vec3u) {
  let x = local_id.x;
  let left = group_id.x * TILE;
  let top = group_id.y * TILE;
  for (var y = local_id.y; y < TILE; y += ROWS) {
    tile[y][x] = in[(top + y) * n + left + x];
  }
  workgroupBarrier();
  for (var y = local_id.y; y < TILE; y += ROWS) {
    out[(left + y) * n + top + x] = tile[x][y];
  }
}
