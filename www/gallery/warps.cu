// Each block adds up its part of `values`: first within each warp, and then across the warps.

template <typename T> __device__ T warp_sum(T value) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

__global__ void block_sums(const int *values, int *sums, int count) {
  __shared__ int of_warps[32];
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;

  int sum = warp_sum(index < count ? values[index] : 0);
  if (lane == 0) of_warps[warp] = sum;
  __syncthreads();

  if (warp == 0) {
    sum = warp_sum(lane * warpSize < blockDim.x ? of_warps[lane] : 0);
    if (lane == 0) sums[blockIdx.x] = sum;
  }
}
