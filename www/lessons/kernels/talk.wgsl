enable subgroups;

@group(0) @binding(0) var<storage, read_write> sums: array<u32>;

// Each lane brings a one, and all of a subgroup get their sum.
@compute @workgroup_size(64)
fn census(@builtin(global_invocation_id) global_id: vec3u) {
  let i = global_id.x;
  sums[i] = subgroupAdd(1u);
}
