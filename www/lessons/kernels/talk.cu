// Each lane brings a one, and all of a warp get their sum.
__global__ void census(unsigned *sums) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned sum = 1;
  for (int gap = warpSize / 2; gap > 0; gap /= 2) {
    sum += __shfl_xor_sync(__activemask(), sum, gap);
  }
  sums[i] = sum;
}
