kernel void k(global double *out, double x) {
  out[0] = -x;
}
