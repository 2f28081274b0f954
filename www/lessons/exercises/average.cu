// Averages frames of n pixels, which are stored one after another.
__global__ void average(const float *in, float *out, unsigned frames,
                        unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    out[i] = 0.0f;
    for (unsigned f = 0; f < frames; f++) {
      out[i] += in[f * n + i] / (float)frames;
    }
  }
}
