#define STRIDE 4

__global__ void banks(unsigned *out) {
  __shared__ unsigned words[1024];
  unsigned me = threadIdx.x;
  for (unsigned i = me; i < 1024; i += 32) {
    words[i] = i;
  }
  __syncthreads();
  out[me] = words[(me * STRIDE) % 1024];
}
