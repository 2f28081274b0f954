const ROUNDS = 1;

@group(0) @binding(0) var<storage, read_write> data: array<f32>;

@compute @workgroup_size(256)
fn busy(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  var x = data[i];
  for (var turn = 0u; turn < ROUNDS; turn++) {
    x = 3.7 * x * (1.0 - x);
  }
  data[i] = x;
}
