@group(0) @binding(0) var<storage> field: array<f32>;
@group(0) @binding(1) var<storage, read_write> slopes: array<vec2f>;
@group(0) @binding(2) var<uniform> width: u32;
@group(0) @binding(3) var<uniform> height: u32;

@compute @workgroup_size(32, 8)
fn kern_gradient2D(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= width || id.y >= height { return; }
  let at = id.y * width + id.x;
  let below = at + select(0, width, id.y + 1 < height);
  let right = at + u32(id.x + 1 < width);
  slopes[at] = vec2f(field[below], field[right]) - field[at];
}
