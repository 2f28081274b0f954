kernel void k(global int *out, int n) {
  if (get_local_id(0) > 9) return;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[0] = 1;
}
