// Each workgroup finds the largest of its values.
override SIZE = 80u;

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> largest: array<u32>;

var<workgroup> best: atomic<u32>;

@compute @workgroup_size(SIZE)
fn find_largest(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) me: u32,
) {
  atomicMax(&best, values[id.x]);
  workgroupBarrier();
  if me == 0 {
    largest[group.x] = atomicLoad(&best);
  }
}
