const GROUP = 128;

@group(0) @binding(0) var<storage> in: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
var<workgroup> partial: array<i32, GROUP>;

// out[group] is the sum of that workgroup's values.
@compute @workgroup_size(GROUP)
fn sum(@builtin(global_invocation_id) global_id: vec3u,
       @builtin(local_invocation_id) local_id: vec3u,
       @builtin(workgroup_id) group_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  partial[me] = in[i];
  workgroupBarrier();
  for (var gap = 1u; gap < GROUP; gap *= 2) {
    let at = 2 * gap * me;
    if (at < GROUP) {
      partial[at] += partial[at + gap];
    }
    workgroupBarrier();
  }
  if (me == 0) {
    out[group_id.x] = partial[0];
  }
}
