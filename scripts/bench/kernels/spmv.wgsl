@group(0) @binding(0) var<storage> starts: array<u32>;
@group(0) @binding(1) var<storage> columns: array<u32>;
@group(0) @binding(2) var<storage> values: array<f32>;
@group(0) @binding(3) var<storage> x: array<f32>;
@group(0) @binding(4) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(256)
fn spmv(@builtin(global_invocation_id) id: vec3u) {
  let end = starts[id.x + 1];
  var sum = 0.0;
  for (var i = starts[id.x]; i < end; i++) { sum += values[i] * x[columns[i]]; }
  y[id.x] = sum;
}
