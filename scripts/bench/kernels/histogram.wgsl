@group(0) @binding(0) var<storage> in: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> counts: array<atomic<u32>, 256>;

@compute @workgroup_size(256)
fn histogram(@builtin(local_invocation_index) lid: u32, @builtin(global_invocation_id) id: vec3u,
             @builtin(num_workgroups) groups: vec3u) {
  for (var i = id.x; i < n; i += groups.x * 256) { atomicAdd(&counts[(in[i / 4] >> (i % 4 * 8)) & 255], 1); }
  workgroupBarrier();
  atomicAdd(&bins[lid], atomicLoad(&counts[lid]));
}
