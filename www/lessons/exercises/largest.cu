#define GROUP 256

// out[group] is the largest of that block's values. Only the
// first n values count, and every block has at least one.
__global__ void largest(const int *in, int *out, unsigned n) {
  __shared__ int best[GROUP];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  unsigned group = blockIdx.x;
  // Your code goes here.
}
