kernel void k(global long *out, long a) {
  out[0] = a + 1;
}
