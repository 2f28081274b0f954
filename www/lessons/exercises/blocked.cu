#define GROUP 8
#define BLOCK 4
#define TILE (GROUP * BLOCK)

// A block makes a TILE by TILE piece of c, and each of its
// threads BLOCK by BLOCK of those elements, GROUP apart.
// The side n is a multiple of TILE.
__global__ void product(const float *a, const float *b, float *c,
                        unsigned n) {
  unsigned x = threadIdx.x;
  unsigned y = threadIdx.y;
  unsigned left = blockIdx.x * TILE;
  unsigned top = blockIdx.y * TILE;
  for (unsigned i = 0; i < BLOCK; i++) {
    for (unsigned j = 0; j < BLOCK; j++) {
      unsigned row = top + y + i * GROUP;
      unsigned column = left + x + j * GROUP;
      float sum = 0.0f;
      for (unsigned k = 0; k < n; k++) {
        sum += a[row * n + k] * b[k * n + column];
      }
      c[row * n + column] = sum;
    }
  }
}
