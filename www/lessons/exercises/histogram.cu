#define GROUP 128
#define BINS 8

// Counts how often each value below BINS occurs among the first n.
__global__ void histogram(const unsigned *in, unsigned *bins,
                          unsigned n) {
  __shared__ unsigned values[GROUP];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  if (i < n) {
    atomicAdd(&bins[in[i]], 1u);
  }
}
