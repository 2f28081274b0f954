kernel void k(global int *out, int n) {
  int a[2];
  a[n] = 1;
  out[0] = a[0];
}
