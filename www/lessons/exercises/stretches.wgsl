const EACH = 32;

@group(0) @binding(0) var<storage> in: array<i32>;
@group(0) @binding(1) var<storage, read_write> total: array<atomic<i32>>;

// Adds up all of the input, which has EACH values for each invocation.
@compute @workgroup_size(64)
fn sums(@builtin(global_invocation_id) global_id: vec3u,
        @builtin(num_workgroups) group_count: vec3u) {
  let me = global_id.x;
  let workers = group_count.x * 64;
  var sum = 0;
  for (var turn = 0u; turn < EACH; turn++) {
    sum += in[me * EACH + turn];
  }
  atomicAdd(&total[0], sum);
}
