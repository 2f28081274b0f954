import super::random::random_at;

// Blends the random values at the four corners of a cell.
fn smooth_noise(at: vec2f) -> f32 {
  let cell = vec2u(at);
  let blend = smoothstep(vec2f(0), vec2f(1), fract(at));
  let top = mix(random_at(cell), random_at(cell + vec2u(1, 0)), blend.x);
  let bottom = mix(random_at(cell + vec2u(0, 1)), random_at(cell + vec2u(1, 1)), blend.x);
  return mix(top, bottom, blend.y);
}
