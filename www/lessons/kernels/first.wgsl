@group(0) @binding(0) var<storage> a: array<i32>;
@group(0) @binding(1) var<storage> b: array<i32>;
@group(0) @binding(2) var<storage, read_write> out: array<i32>;

@compute @workgroup_size(8)
fn add(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  let sum = a[i] + b[i];
  out[i] = sum;
}
