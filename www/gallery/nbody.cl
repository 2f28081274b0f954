// The pull of all bodies on each one; w holds a body's mass. A work-group
// fetches a batch of bodies together, and every work-item uses them all.
kernel void nbody(global const float4 *bodies, global float4 *pulls,
                  local float4 *batch, uint n) {
  uint me = get_local_id(0), size = get_local_size(0);
  float3 here = bodies[get_global_id(0)].xyz, pull = 0.0f;

  for (uint start = 0; start < n; start += size) {
    batch[me] = start + me < n ? bodies[start + me] : (float4)(0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint other = 0; other < size; other++) {
      float3 towards = batch[other].xyz - here;
      float closeness = rsqrt(dot(towards, towards) + 0.01f);
      pull += towards * batch[other].w * closeness * closeness * closeness;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  pulls[get_global_id(0)] = (float4)(pull, 0.0f);
}
