kernel void k(global int *out, int n) {
  for (int i = 0; i < 2; i++) out[i] = n;
}
