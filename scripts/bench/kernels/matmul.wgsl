@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> rows: array<array<f32, 16>, 16>;
var<workgroup> columns: array<array<f32, 16>, 16>;

@compute @workgroup_size(16, 16)
fn matmul(@builtin(local_invocation_id) at: vec3u, @builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < n; start += 16) {
    rows[at.y][at.x] = a[id.y * n + start + at.x];
    columns[at.y][at.x] = b[(start + at.y) * n + id.x];
    workgroupBarrier();
    for (var k = 0; k < 16; k++) { sum += rows[at.y][k] * columns[k][at.x]; }
    workgroupBarrier();
  }
  c[id.y * n + id.x] = sum;
}
