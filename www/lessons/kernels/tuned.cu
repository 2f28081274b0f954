#define GROUP 8
#define BLOCK 1
#define TILE (GROUP * BLOCK)

// A block makes a TILE by TILE piece of c, and each of its
// threads BLOCK by BLOCK of those elements, GROUP apart.
__global__ void product(const float *a, const float *b, float *c,
                        unsigned n) {
  __shared__ float tile_a[TILE][GROUP];
  __shared__ float tile_b[GROUP][TILE];
  unsigned x = threadIdx.x;
  unsigned y = threadIdx.y;
  unsigned left = blockIdx.x * TILE;
  unsigned top = blockIdx.y * TILE;
  float sum[BLOCK][BLOCK] = {{0.0f}};

  for (unsigned start = 0; start < n; start += GROUP) {
    for (unsigned i = 0; i < TILE; i += GROUP) {
      tile_a[y + i][x] = a[(top + y + i) * n + start + x];
      tile_b[y][x + i] = b[(start + y) * n + left + x + i];
    }
    __syncthreads();
    for (unsigned k = 0; k < GROUP; k++) {
      for (unsigned i = 0; i < BLOCK; i++) {
        for (unsigned j = 0; j < BLOCK; j++) {
          sum[i][j] += tile_a[y + i * GROUP][k] * tile_b[k][x + j * GROUP];
        }
      }
    }
    __syncthreads();
  }

  for (unsigned i = 0; i < BLOCK; i++) {
    for (unsigned j = 0; j < BLOCK; j++) {
      unsigned row = top + y + i * GROUP;
      unsigned column = left + x + j * GROUP;
      c[row * n + column] = sum[i][j];
    }
  }
}
