kernel void k(global int *out, int n) {
  out[n] = 1;
}
