int twice(int x) { return x + x; }
kernel void k(global int *out, int n) {
  out[0] = twice(n);
}
