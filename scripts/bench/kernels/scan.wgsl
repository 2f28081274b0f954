@group(0) @binding(0) var<storage> in: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<workgroup> sums: array<u32, 256>;

@compute @workgroup_size(256)
fn scan(@builtin(local_invocation_index) lid: u32, @builtin(global_invocation_id) id: vec3u) {
  var sum = in[id.x];
  for (var step = 1u; step < 256; step *= 2) {
    sums[lid] = sum;
    workgroupBarrier();
    if lid >= step { sum += sums[lid - step]; }
    workgroupBarrier();
  }
  out[id.x] = sum;
}
