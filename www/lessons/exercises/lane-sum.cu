__global__ void add_up(const unsigned *in, unsigned *total) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned lane = threadIdx.x % warpSize;
  unsigned sum = in[i];
  atomicAdd(&total[0], sum);
}
