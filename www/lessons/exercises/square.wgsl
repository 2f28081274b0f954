@group(0) @binding(0) var<storage, read_write> x: array<i32>;

@compute @workgroup_size(4)
fn square(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  // Replace element i of x with its square.
}
