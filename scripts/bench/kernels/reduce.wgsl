@group(0) @binding(0) var<storage> in: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> partial: array<f32, 256>;

@compute @workgroup_size(256)
fn reduce(@builtin(local_invocation_index) lid: u32, @builtin(workgroup_id) group: vec3u,
          @builtin(num_workgroups) groups: vec3u) {
  var sum = 0.0;
  for (var i = group.x * 256 + lid; i < n; i += groups.x * 256) { sum += in[i]; }
  partial[lid] = sum;
  for (var step = 128u; step > 0; step /= 2) {
    workgroupBarrier();
    if lid < step { partial[lid] += partial[lid + step]; }
  }
  if lid == 0 { sums[group.x] = partial[0]; }
}
