const GROUP = 16;

@group(0) @binding(0) var<storage> in: array<i32>;
@group(0) @binding(1) var<storage, read_write> total: array<i32>;
var<workgroup> partial: array<i32, GROUP>;

@compute @workgroup_size(GROUP)
fn sum(@builtin(local_invocation_id) local_id: vec3u) {
  let me = local_id.x;
  partial[me] = in[me];
  workgroupBarrier();

  for (var busy: u32 = GROUP / 2; busy > 0; busy /= 2) {
    if (me < busy) {
      partial[me] += partial[me + busy];
    }
    workgroupBarrier();
  }
  if (me == 0) {
    total[0] = partial[0];
  }
}
