#define STRIDE 4

kernel void banks(global uint *out) {
  local uint words[1024];
  uint me = get_local_id(0);
  for (uint i = me; i < 1024; i += 32) {
    words[i] = i;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[me] = words[(me * STRIDE) % 1024];
}
