kernel void k(global float *out, float x) {
  out[0] = x * 0.5;
  out[1] = x * 0.1;
}
