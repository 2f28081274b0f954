kernel void halve(global float *x) {
  uint i = get_global_id(0);
  x[i] = x[i] / 2.0f;
}
