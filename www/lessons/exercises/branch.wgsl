const GROUP = 64;
const ROUNDS = 16;

@group(0) @binding(0) var<storage, read_write> data: array<u32>;

// Stirs the elements at even indices one way, and the others another.
@compute @workgroup_size(GROUP)
fn stir(@builtin(local_invocation_id) local_id: vec3u,
        @builtin(workgroup_id) group_id: vec3u) {
  let first = group_id.x * GROUP;
  let me = local_id.x;
  let i = first + me;
  var x = data[i];
  if (i % 2 == 0) {
    for (var k = 0u; k < ROUNDS; k++) {
      x = (x * 5 + 1) % 1009;
    }
  } else {
    for (var k = 0u; k < ROUNDS; k++) {
      x = (x * x + k) % 997;
    }
  }
  data[i] = x;
}
