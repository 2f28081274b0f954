// WGSL runs as written, and gets the same report as OpenCL C.
const SIZE = 256u;

@group(0) @binding(0) var<storage, read> drops: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> heights: array<f32>;

@compute @workgroup_size(8, 8)
fn ripples(@builtin(global_invocation_id) id: vec3u) {
  let here = vec2f(id.xy) / f32(SIZE);
  var height = 0.0;
  for (var i = 0u; i < arrayLength(&drops); i++) {
    let away = distance(here, drops[i]);
    height += cos(70.0 * away) / (1.0 + 6.0 * away);
  }
  heights[id.y * SIZE + id.x] = height;
}
