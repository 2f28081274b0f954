kernel void k(global int *out, int n) {
  int sum = 0;
  while (sum < n) sum += 2;
  out[0] = sum;
}
