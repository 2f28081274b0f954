@group(0) @binding(0) var<storage> in: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<uniform> n: i32;

@compute @workgroup_size(32, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
  let at = vec2i(id.xy);
  var sum = vec4u();
  for (var down = -1; down <= 1; down++) {
    for (var across = -1; across <= 1; across++) {
      sum += unpack4xU8(in[clamp(at.y + down, 0, n - 1) * n + clamp(at.x + across, 0, n - 1)]);
    }
  }
  out[at.y * n + at.x] = pack4xU8(sum / 9);
}
