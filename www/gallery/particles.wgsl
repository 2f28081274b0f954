// A vec3f takes 12 bytes but starts at a multiple of 16,
// so the order of fields decides the padding.
struct Particle {
  position: vec3f,
  velocity: vec3f,
  colour: vec4f,
  age: f32,
}

struct Frame {
  seconds: f32,
  wind: vec3f,
}

override GRAVITY = 9.81;
override SIZE = 64u;

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;
@group(1) @binding(0) var<storage, read> obstacles: array<vec4f>;

@compute @workgroup_size(SIZE)
fn advance(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&particles) {
    return;
  }
  let particle = &particles[id.x];
  (*particle).velocity += (frame.wind - vec3f(0, GRAVITY, 0)) * frame.seconds;
  (*particle).position += (*particle).velocity * frame.seconds;
  (*particle).age += frame.seconds;
}
