#define GROUP 128

// out[group] is the sum of that block's values.
__global__ void sum(const int *in, int *out) {
  __shared__ int partial[GROUP];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  partial[me] = in[i];
  __syncthreads();
  for (unsigned gap = 1; gap < GROUP; gap *= 2) {
    unsigned at = 2 * gap * me;
    if (at < GROUP) {
      partial[at] += partial[at + gap];
    }
    __syncthreads();
  }
  if (me == 0) {
    out[blockIdx.x] = partial[0];
  }
}
