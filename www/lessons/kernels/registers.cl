#define KEEP 8

// Keeps KEEP running sums at once, each in a register.
kernel void fade(global const float *in, global float *out, uint n) {
  uint i = get_global_id(0);
  float sums[KEEP] = {0.0f};
  for (uint t = 0; t < n; t++) {
    float value = in[t * n + i];
    #pragma unroll
    for (uint k = 0; k < KEEP; k++) {
      sums[k] = sums[k] / 2.0f + value * (float)k;
    }
  }
  #pragma unroll
  for (uint k = 0; k < KEEP; k++) {
    out[k * n + i] = sums[k];
  }
}
