#define EACH 32

// Adds up all of the input, which has EACH values for each thread.
__global__ void sums(const int *in, int *total) {
  unsigned me = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned workers = gridDim.x * blockDim.x;
  int sum = 0;
  for (unsigned turn = 0; turn < EACH; turn++) {
    sum += in[me * EACH + turn];
  }
  atomicAdd(&total[0], sum);
}
