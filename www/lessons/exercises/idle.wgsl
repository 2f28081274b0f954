const GROUP = 256;

@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@group(0) @binding(1) var<storage> terms: array<f32>;
@group(0) @binding(2) var<uniform> count: u32;
@group(0) @binding(3) var<uniform> n: u32;

// Takes the first n values through a polynomial, whose terms are given.
@compute @workgroup_size(GROUP)
fn polynomial(@builtin(global_invocation_id) global_id: vec3u,
              @builtin(local_invocation_id) local_id: vec3u,
              @builtin(workgroup_id) group_id: vec3u) {
  let group = group_id.x;
  if (local_id.x == 0) {
    for (var i = group * GROUP; i < min(n, (group + 1) * GROUP); i++) {
      var sum = 0.0;
      for (var k = 0u; k < count; k++) {
        sum = sum * data[i] + terms[k];
      }
      data[i] = sum;
    }
  }
}
