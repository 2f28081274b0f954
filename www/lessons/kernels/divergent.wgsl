@group(0) @binding(0) var<storage, read_write> data: array<i32>;
var<workgroup> first: array<i32, 32>;

@compute @workgroup_size(64)
fn repeat(@builtin(local_invocation_id) local_id: vec3u) {
  let me = local_id.x;
  if (me < 32) {
    first[me] = data[me];
    workgroupBarrier();
  }
  data[me] = first[me % 32];
}
