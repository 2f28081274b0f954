const GROUP = 32;

@group(0) @binding(0) var<storage, read_write> data: array<i32>;
var<workgroup> sums: array<i32, GROUP>;

// Replaces each value with the sum of its workgroup's values up to it.
@compute @workgroup_size(GROUP)
fn scan(@builtin(global_invocation_id) global_id: vec3u,
        @builtin(local_invocation_id) local_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  sums[me] = data[i];
  workgroupBarrier();
  for (var gap = 1u; gap < GROUP; gap *= 2) {
    // Add the value that is gap places to the left, if there is one.
  }
  data[i] = sums[me];
}
