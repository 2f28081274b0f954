#define GROUP 64

// Adds a[i] * b[i] to total[0], for each i below n.
__global__ void dot_product(const int *a, const int *b, int *total,
                            unsigned n) {
  __shared__ int partial[GROUP];
  unsigned me = threadIdx.x;
  unsigned workers = gridDim.x * blockDim.x;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += workers) {
    atomicAdd(&total[0], a[i] * b[i]);
  }
}
