#define TILE 16

// The input has height rows of width values, and the output the reverse.
__global__ void flip(const float *in, float *out, unsigned width,
                     unsigned height) {
  __shared__ float tile[TILE][TILE];
  unsigned x = threadIdx.x;
  unsigned y = threadIdx.y;
  unsigned left = blockIdx.x * TILE;
  unsigned top = blockIdx.y * TILE;
  if (left + x < width && top + y < height) {
    out[(left + x) * height + top + y] = in[(top + y) * width + left + x];
  }
}
