@group(0) @binding(0) var<storage> bodies: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> forces: array<vec4f>;
@group(0) @binding(2) var<uniform> n: i32;

@compute @workgroup_size(256)
fn nbody(@builtin(global_invocation_id) id: vec3u) {
  let here = bodies[id.x].xyz;
  var force = vec3f();
  for (var j = 0; j < n; j++) {
    let other = bodies[j];
    let apart = other.xyz - here;
    let nearness = inverseSqrt(dot(apart, apart) + 0.01);
    force += apart * (other.w * nearness * nearness * nearness);
  }
  forces[id.x] = vec4f(force / f32(n), 0);
}
