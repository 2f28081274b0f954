kernel void k(global int *out, int n) {
  printf("%d\n", n);
}
