// Twelve elements for each thread. If the buffers cannot overlap, all loads can start before the first store.
__global__ void BOUNDS copy(const float *RESTRICT a, const float *RESTRICT b, float *RESTRICT out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll
  for (int p = 0; p < 12; p++) out[i + p * 256] = a[i + p * 256] * b[i + p * 256];
}
