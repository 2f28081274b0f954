const GROUP = 64;
const ROOM = 8192; // Enough for any workgroup, to be on the safe side.

@group(0) @binding(0) var<storage, read_write> data: array<f32>;
var<workgroup> row: array<f32, ROOM>;

// Replaces each value with its difference from the next in its workgroup.
@compute @workgroup_size(GROUP)
fn differences(@builtin(global_invocation_id) global_id: vec3u,
               @builtin(local_invocation_id) local_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  row[me] = data[i];
  workgroupBarrier();
  data[i] = row[(me + 1) % GROUP] - row[me];
}
