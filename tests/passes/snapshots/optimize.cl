void set(int *to, int value) { *to = value; }
kernel void k(global int *out, int n) {
  int a[2];
  for (int i = 0; i < 2; i++) set(a + i, n + i);
  out[0] = a[1];
}
