#define TILE 16

// c = a * b, for matrices of n by n that are stored row by row.
__global__ void product(const float *a, const float *b, float *c,
                        unsigned n) {
  __shared__ float tile_a[TILE][TILE];
  __shared__ float tile_b[TILE][TILE];
  unsigned x = threadIdx.x;
  unsigned y = threadIdx.y;
  unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && column < n) {
    float sum = 0.0f;
    for (unsigned k = 0; k < n; k++) {
      sum += a[row * n + k] * b[k * n + column];
    }
    c[row * n + column] = sum;
  }
}
