kernel void sums(global const float *in, global float *out) {
  uint me = get_global_id(0), workers = get_global_size(0);
  float sum = 0.0f;
  for (uint step = 0; step < 32; step++)
    sum += in[me * 32 + step];
  out[me] = sum;
}
