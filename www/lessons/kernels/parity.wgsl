@group(0) @binding(0) var<storage, read_write> x: array<u32>;

// One step of Collatz's game.
@compute @workgroup_size(32)
fn collatz(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  var value = x[i];
  if (value % 2 == 0) {
    value = value / 2;
  } else {
    value = 3 * value + 1;
  }
  x[i] = value;
}
