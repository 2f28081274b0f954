@group(0) @binding(0) var<storage, read_write> x: array<f32>;

@compute @workgroup_size(65)
fn negate(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  x[i] = -x[i];
}
