const TILE = 16;

@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> width: u32;
@group(0) @binding(3) var<uniform> height: u32;
var<workgroup> tile: array<array<f32, TILE>, TILE>;

// The input has height rows of width values, and the output the reverse.
@compute @workgroup_size(TILE, TILE)
fn flip(@builtin(local_invocation_id) local_id: vec3u,
        @builtin(workgroup_id) group_id: vec3u) {
  let x = local_id.x;
  let y = local_id.y;
  let left = group_id.x * TILE;
  let top = group_id.y * TILE;
  if (left + x < width && top + y < height) {
    out[(left + x) * height + top + y] = in[(top + y) * width + left + x];
  }
}
