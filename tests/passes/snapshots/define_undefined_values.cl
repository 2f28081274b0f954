kernel void k(global int *out, int n) {
  if (get_local_id(0) > 9) return;
  int seen = out[1];
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[0] = seen;
}
