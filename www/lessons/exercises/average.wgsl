@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> frames: u32;
@group(0) @binding(3) var<uniform> n: u32;

// Averages frames of n pixels, which are stored one after another.
@compute @workgroup_size(128)
fn average(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  if (i < n) {
    out[i] = 0.0;
    for (var f = 0u; f < frames; f++) {
      out[i] += in[f * n + i] / f32(frames);
    }
  }
}
