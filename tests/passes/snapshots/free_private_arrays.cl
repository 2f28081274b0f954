kernel void k(global int *p) {
  int a[2] = {p[0], p[1]};
  *p = a[p[2]];
}
