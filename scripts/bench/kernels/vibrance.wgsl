@group(0) @binding(0) var<storage> in: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;
@group(0) @binding(2) var<uniform> width: u32;
@group(0) @binding(3) var<uniform> height: u32;
@group(0) @binding(4) var<uniform> amount: f32;

@compute @workgroup_size(32, 8)
fn vibrance(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= width || id.y >= height { return; }
  let at = id.y * width + id.x;
  let lab = in[at];
  let boost = amount * length(lab.yz) / 256;
  out[at] = lab * (1 + boost * vec4f(-0.25, 1, 1, 0));
}
