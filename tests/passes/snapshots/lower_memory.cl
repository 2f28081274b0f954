kernel void k(global int *out, global uchar *bytes, int n) {
  out[0] = bytes[n];
}
