const STRIDE = 4;

@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> words: array<u32, 1024>;

@compute @workgroup_size(32)
fn banks(@builtin(local_invocation_id) local_id: vec3u) {
  let me = local_id.x;
  for (var i = me; i < 1024; i += 32) {
    words[i] = i;
  }
  workgroupBarrier();
  out[me] = words[(me * STRIDE) % 1024];
}
