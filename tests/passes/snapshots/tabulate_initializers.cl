#define EIGHT (int2)(1), (int2)(2), (int2)(3), (int2)(4), (int2)(5), (int2)(6), (int2)(7), (int2)(8)

kernel void k(global int2 *p) {
  int2 a[] = {EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, EIGHT, (int2)(9)};
  a[p->y] = 0;
  *p = a[p->x];
}
