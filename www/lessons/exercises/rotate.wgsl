const GROUP = 8;

@group(0) @binding(0) var<storage, read_write> data: array<i32>;
var<workgroup> row: array<i32, GROUP>;

@compute @workgroup_size(GROUP)
fn turn(@builtin(global_invocation_id) global_id: vec3u,
        @builtin(local_invocation_id) local_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  row[me] = data[i];
  // Wait for the others, then read your neighbour's value.
  data[i] = row[me];
}
