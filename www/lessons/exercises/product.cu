// c = a * b, for matrices of n by n that are stored row by row.
__global__ void product(const float *a, const float *b, float *c,
                        unsigned n) {
  // Work out one element of c. Which should be its row?
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
}
