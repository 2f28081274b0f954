kernel void k(global int *out, int n) {
  do {
    if (n > 1) { if (n > 5) break; n = out[1]; }
    if (n == 0) break;
    out[0] = 1;
  } while (0);
}
