const GROUP = 64;
const TILE = 256; // A multiple of GROUP.

@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<f32, TILE>;

// For each value, counts the values that are smaller.
@compute @workgroup_size(GROUP)
fn rank(@builtin(global_invocation_id) global_id: vec3u,
        @builtin(local_invocation_id) local_id: vec3u) {
  let i = global_id.x;
  let mine = in[i];
  var smaller = 0u;
  for (var start = 0u; start < n; start += TILE) {
    for (var k = local_id.x; k < TILE; k += GROUP) {
      tile[k] = in[start + k];
    }
    workgroupBarrier();
    for (var k = 0u; k < TILE; k++) {
      if (tile[k] < mine) {
        smaller += 1;
      }
    }
    workgroupBarrier();
  }
  out[i] = smaller;
}
