kernel void k(global int *out, global int *in) {
  out[0] = in[0];
}
