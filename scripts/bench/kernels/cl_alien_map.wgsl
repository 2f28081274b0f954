@group(0) @binding(0) var<storage> in: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;
@group(0) @binding(2) var<uniform> frequency: vec3f;
@group(0) @binding(3) var<uniform> phase: vec3f;
@group(0) @binding(4) var<uniform> keep: vec3i;

@compute @workgroup_size(256)
fn cl_alien_map(@builtin(global_invocation_id) id: vec3u) {
  let color = in[id.x];
  let wave = 0.5 + 0.5 * sin((2 * color.rgb - 1) * frequency + phase);
  out[id.x] = vec4f(select(wave, color.rgb, keep < vec3i()), color.a);
}
