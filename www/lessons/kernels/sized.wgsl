override GROUP: u32 = 256;

@group(0) @binding(0) var<storage, read_write> data: array<f32>;
var<workgroup> row: array<f32, GROUP>;

// Reverses each workgroup's values, whatever its size.
@compute @workgroup_size(GROUP)
fn turn(@builtin(global_invocation_id) global_id: vec3u,
        @builtin(local_invocation_id) local_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  row[me] = data[i];
  workgroupBarrier();
  data[i] = row[GROUP - 1 - me];
}
