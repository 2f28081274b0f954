kernel void k(global int *out, int n) {
  out[0] = work_group_broadcast(n, 3);
}
