@group(0) @binding(0) var<storage, read_write> data: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<uniform> n: u32;

// Adds to each of the first n values its neighbours, where it has them.
@compute @workgroup_size(32)
fn smoothen(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  if (i < n) {
    if (i > 0) {
      data[i] += data[i - 1];
    }
    if (i + 1 < n) {
      data[i] += data[i + 1];
    }
    out[i] = data[i];
  }
}
