const GROUP = 128;
const BINS = 8;

@group(0) @binding(0) var<storage> in: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> values: array<u32, GROUP>;

// Counts how often each value below BINS occurs among the first n.
@compute @workgroup_size(GROUP)
fn histogram(@builtin(global_invocation_id) global_id: vec3u,
             @builtin(local_invocation_id) local_id: vec3u) {
  let i = global_id.x;
  let me = local_id.x;
  if (i < n) {
    atomicAdd(&bins[in[i]], 1u);
  }
}
