kernel void k(global int *out, int n) {
  out[0] = get_global_size(0);
}
