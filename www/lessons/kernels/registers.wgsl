const KEEP = 8;

@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> n: u32;

// Keeps KEEP running sums at once, each in a register.
@compute @workgroup_size(256)
fn fade(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  var sums: array<f32, KEEP>;
  for (var t = 0u; t < n; t++) {
    let value = in[t * n + i];
    for (var k = 0u; k < KEEP; k++) {
      sums[k] = sums[k] / 2.0 + value * f32(k);
    }
  }
  for (var k = 0u; k < KEEP; k++) {
    out[k * n + i] = sums[k];
  }
}
