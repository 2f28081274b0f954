kernel void k(global int *out, int n) {
  if (get_local_size(0) == 64) out[0] = (n + 1) + 2;
  out[1] = n > 0 ? n * n : n * n + 0;
}
