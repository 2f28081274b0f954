__attribute__((noinline)) int scale(int x, int by) { return x * (by + 1); }
kernel void k(global int *out, int n) {
  out[0] = scale(n, 8);
}
