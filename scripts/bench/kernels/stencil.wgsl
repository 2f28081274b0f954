@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> n: u32;

@compute @workgroup_size(32, 8)
fn stencil(@builtin(global_invocation_id) id: vec3u) {
  let i = id.y * n + id.x;
  if id.x == 0 || id.y == 0 || id.x == n - 1 || id.y == n - 1 { return; }
  out[i] = 0.2 * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}
