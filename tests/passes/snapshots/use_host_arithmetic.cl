kernel void k(global int *out, int n) {
  out[0] = exp((double)n) + fma(n, 0.1f, 2.0f);
}
