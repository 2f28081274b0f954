kernel void k(global int *out, int n) {
  int2 v = n;
  out[0] = v[n & 1];
}
