kernel void k(global float *out, float x) {
  out[0] = fmod(x, 3.0f);
}
