#define GROUP 64
#define TILE 256 // A multiple of GROUP.

// For each value, counts the values that are smaller.
__global__ void rank(const float *in, unsigned *out, unsigned n) {
  __shared__ float tile[TILE];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float mine = in[i];
  unsigned smaller = 0;
  for (unsigned start = 0; start < n; start += TILE) {
    for (unsigned k = threadIdx.x; k < TILE; k += GROUP) {
      tile[k] = in[start + k];
    }
    __syncthreads();
    for (unsigned k = 0; k < TILE; k++) {
      if (tile[k] < mine) {
        smaller += 1;
      }
    }
    __syncthreads();
  }
  out[i] = smaller;
}
