__global__ void quantize(const float *in, short *out, float scale, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = (short)rintf(in[i] * scale);
}

// Philox 2x32, with ten rounds.
__global__ void philox(uint2 *out, unsigned key) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  uint2 counter = make_uint2(i, 0);
  for (int round = 0; round < 10; round++, key += 0x9e3779b9) {
    unsigned long long product = 0xd256d193ull * counter.x;
    counter = make_uint2((unsigned)(product >> 32) ^ key ^ counter.y, (unsigned)product);
  }
  out[i] = counter;
}

__global__ void softmax_by_warp(const float *in, float *out, int columns) {
  int lane = threadIdx.x % 32, start = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * columns;
  float most = -INFINITY, sum = 0;
  for (int i = lane; i < columns; i += 32) most = fmaxf(most, in[start + i]);
  for (int step = 16; step > 0; step /= 2) most = fmaxf(most, __shfl_xor_sync(0xffffffff, most, step));
  for (int i = lane; i < columns; i += 32) sum += expf(in[start + i] - most);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
  for (int i = lane; i < columns; i += 32) out[start + i] = expf(in[start + i] - most) / sum;
}

// A block of 256 threads makes 64 × 64 results, and each thread 4 × 4 that are neighbours.
__global__ void product_of_blocks(const float *a, const float *b, float *c, int n) {
  __shared__ float left[16][64], right[16][64];
  int x = threadIdx.x % 16 * 4, y = threadIdx.x / 16 * 4, column = blockIdx.x * 64, row = blockIdx.y * 64;
  float sum[4][4] = {};
  for (int start = 0; start < n; start += 16) {
    for (int i = threadIdx.x; i < 16 * 64; i += 256) {
      left[i % 16][i / 16] = a[(row + i / 16) * n + start + i % 16];
      right[i / 64][i % 64] = b[(start + i / 64) * n + column + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int j = 0; j < 4; j++)
        for (int i = 0; i < 4; i++) sum[j][i] += left[k][y + j] * right[k][x + i];
    __syncthreads();
  }
  for (int j = 0; j < 4; j++)
    for (int i = 0; i < 4; i++) c[(row + y + j) * n + column + x + i] = sum[j][i];
}

__global__ void dot_product(const float *a, const float *b, float *sums, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int i = first; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  if (first % 32 == 0) sums[first / 32] = sum;
}
