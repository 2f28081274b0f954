#define GROUP 32

// Replaces each value with the sum of its block's values up to it.
__global__ void scan(int *data) {
  __shared__ int sums[GROUP];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  sums[me] = data[i];
  __syncthreads();
  for (unsigned gap = 1; gap < GROUP; gap *= 2) {
    // Add the value that is gap places to the left, if there is one.
  }
  data[i] = sums[me];
}
