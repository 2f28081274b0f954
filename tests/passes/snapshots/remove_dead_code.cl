kernel void k(global int *out, int n) {
  int unused = 0;
  for (int i = 0; i < n; i++) unused += i;
  out[0] = n;
}
