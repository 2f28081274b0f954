kernel void k(global int *out, int n) {
  int x = 1;
  #pragma unroll 2
  for (int i = 0; i < n; i++) x *= 3;
  out[0] = x;
}
