const GROUP = 32;

@group(0) @binding(0) var<storage, read_write> data: array<i32>;
@group(0) @binding(1) var<uniform> n: u32;
var<workgroup> row: array<i32, GROUP>;

// Subtracts the first value of each workgroup from all of its values.
@compute @workgroup_size(GROUP)
fn centre(@builtin(global_invocation_id) global_id: vec3u,
          @builtin(local_invocation_id) local_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  row[me] = data[i];
  workgroupBarrier();
  data[i] = row[me] - row[0];
}
