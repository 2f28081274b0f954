#define STRIDE 8

// Picks one field out of each record of STRIDE floats.
__global__ void pick(const float *records, float *out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = records[i * STRIDE];
}
