// WESL is WGSL with imports and conditions.
// noise.wesl and random.wesl are above the editor.
import package::noise::smooth_noise;

const SIZE = 256u;

@group(0) @binding(0) var<storage, read_write> density: array<f32>;

@compute @workgroup_size(8, 8)
fn clouds(@builtin(global_invocation_id) id: vec3u) {
  var at = vec2f(id.xy) / 64;
  var weight = 0.5;
  var sum = 0.0;
  for (var octave = 0; octave < constants::OCTAVES; octave++) {
    @if(BILLOWS) sum += weight * abs(2 * smooth_noise(at) - 1);
    @else sum += weight * smooth_noise(at);
    at *= 2;
    weight /= 2;
  }
  density[id.y * SIZE + id.x] = sum;
}
