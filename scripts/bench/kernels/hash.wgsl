@group(0) @binding(0) var<storage> in: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> out: array<vec2u>;
@group(0) @binding(2) var<uniform> rounds: u32;

fn add(a: vec2u, b: vec2u) -> vec2u {
  let low = a.x + b.x;
  return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn high_product(a: u32, b: u32) -> u32 {
  let first = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
  let second = (a & 0xffff) * (b >> 16) + (first & 0xffff);
  return (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
}

fn multiply(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(a.x * b.x, high_product(a.x, b.x) + a.x * b.y + a.y * b.x);
}

fn fold(x: vec2u, shift: u32) -> vec2u {
  return x ^ vec2u((x.x >> shift) | (x.y << (32 - shift)), x.y >> shift);
}

@compute @workgroup_size(256)
fn hash(@builtin(global_invocation_id) id: vec3u) {
  var x = in[id.x];
  for (var i = 0u; i < rounds; i++) {
    x = add(x, vec2u(0x7f4a7c15, 0x9e3779b9));
    x = multiply(fold(x, 30), vec2u(0x1ce4e5b9, 0xbf58476d));
    x = fold(multiply(fold(x, 27), vec2u(0x133111eb, 0x94d049bb)), 31);
  }
  out[id.x] = x;
}
