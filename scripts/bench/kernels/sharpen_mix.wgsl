@group(0) @binding(0) var<storage> sharp: array<vec4f>;
@group(0) @binding(1) var<storage> blurred: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> out: array<vec4f>;
@group(0) @binding(3) var<uniform> width: u32;
@group(0) @binding(4) var<uniform> height: u32;
@group(0) @binding(5) var<uniform> strength: f32;
@group(0) @binding(6) var<uniform> threshold: f32;

@compute @workgroup_size(32, 8)
fn sharpen_mix(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= width || id.y >= height { return; }
  let at = id.y * width + id.x;
  let lab = sharp[at];
  let detail = lab.x - blurred[at].x;
  out[at] = vec4f(lab.x + strength * (detail - clamp(detail, -threshold, threshold)), lab.yzw);
}
