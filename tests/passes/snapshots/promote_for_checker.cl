kernel void k(global int *out, int n) {
  int x = out[1];
  out[0] = x;
}
