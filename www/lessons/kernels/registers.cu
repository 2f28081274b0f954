#define KEEP 8

// Keeps KEEP running sums at once, each in a register.
__global__ void fade(const float *in, float *out, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float sums[KEEP] = {0.0f};
  for (unsigned t = 0; t < n; t++) {
    float value = in[t * n + i];
    #pragma unroll
    for (unsigned k = 0; k < KEEP; k++) {
      sums[k] = sums[k] / 2.0f + value * (float)k;
    }
  }
  #pragma unroll
  for (unsigned k = 0; k < KEEP; k++) {
    out[k * n + i] = sums[k];
  }
}
