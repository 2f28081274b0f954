const GROUP = 64;
const WIDTH = 16;

@group(0) @binding(0) var<storage> in: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
var<workgroup> tile: array<i32, GROUP + WIDTH>;

// out[i] is the sum of the WIDTH values from in[i] on. The input has
// WIDTH more elements than there are invocations.
@compute @workgroup_size(GROUP)
fn window(@builtin(global_invocation_id) global_id: vec3u,
          @builtin(local_invocation_id) local_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  var sum = 0;
  for (var k = 0u; k < WIDTH; k++) {
    sum += in[i + k];
  }
  out[i] = sum;
}
