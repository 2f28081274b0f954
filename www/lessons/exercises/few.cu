// Adds one to the first n elements. There are too few threads!
__global__ void increment(int *x, unsigned n) {
  unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned workers = gridDim.x * blockDim.x;
  if (first < n) {
    x[first] += 1;
  }
}
