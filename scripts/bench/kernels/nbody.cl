kernel void nbody(global const float4 *bodies, global float4 *forces, int n) {
  float3 here = bodies[get_global_id(0)].xyz, force = 0;
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float3 apart = other.xyz - here;
    float nearness = rsqrt(dot(apart, apart) + 0.01f);
    force += apart * (other.w * nearness * nearness * nearness);
  }
  forces[get_global_id(0)] = (float4)(force / n, 0);
}
