@group(0) @binding(0) var<storage> in: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec2f>;
@group(0) @binding(2) var<uniform> normalizes: i32;
@group(0) @binding(3) var<uniform> red: f32;
@group(0) @binding(4) var<uniform> green: f32;
@group(0) @binding(5) var<uniform> blue: f32;

@compute @workgroup_size(256)
fn gegl_mono_mixer(@builtin(global_invocation_id) id: vec3u) {
  let color = in[id.x];
  let total = abs(red + green + blue);
  let divisor = select(1, total, normalizes != 0 && total != 0);
  out[id.x] = vec2f(dot(color.rgb, vec3f(red, green, blue)) / divisor, color.a);
}
