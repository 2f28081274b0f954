@group(0) @binding(0) var<storage> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> a: f32;
@group(0) @binding(3) var<uniform> n: u32;

// y = a * x + y, for the first n elements.
@compute @workgroup_size(32)
fn saxpy(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  // Your code goes here.
}
