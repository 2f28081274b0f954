#define TILE 32
#define ROWS 8
#define PAD 0

// Transposes a matrix whose side n is a multiple of TILE.
__global__ void transpose(const float *in, float *out, unsigned n) {
  __shared__ float tile[TILE][TILE + PAD];
  unsigned x = threadIdx.x;
  unsigned left = blockIdx.x * TILE;
  unsigned top = blockIdx.y * TILE;
  for (unsigned y = threadIdx.y; y < TILE; y += ROWS) {
    tile[y][x] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  for (unsigned y = threadIdx.y; y < TILE; y += ROWS) {
    out[(left + y) * n + top + x] = tile[x][y];
  }
}
