@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<array<f32, 33>, 32>;

@compute @workgroup_size(32, 8)
fn transposed(@builtin(local_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
  let corner = group * 32;
  for (var row = 0u; row < 32; row += 8) { tile[id.y + row][id.x] = in[(corner.y + id.y + row) * n + corner.x + id.x]; }
  workgroupBarrier();
  for (var row = 0u; row < 32; row += 8) { out[(corner.x + id.y + row) * n + corner.y + id.x] = tile[id.x][id.y + row]; }
}
