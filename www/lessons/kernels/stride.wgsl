const STRIDE = 8;

@group(0) @binding(0) var<storage> records: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;

// Picks one field out of each record of STRIDE floats.
@compute @workgroup_size(64)
fn pick(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  out[i] = records[i * STRIDE];
}
