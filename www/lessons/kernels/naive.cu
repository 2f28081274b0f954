#define SWAP 0

// c = a * b, for matrices of n by n that are stored row by row.
__global__ void product(const float *a, const float *b, float *c,
                        unsigned n) {
  unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned column = blockIdx.y * blockDim.y + threadIdx.y;
  if (SWAP == 1) {
    row = blockIdx.y * blockDim.y + threadIdx.y;
    column = blockIdx.x * blockDim.x + threadIdx.x;
  }
  float sum = 0.0f;
  for (unsigned k = 0; k < n; k++) {
    sum += a[row * n + k] * b[k * n + column];
  }
  c[row * n + column] = sum;
}
