#include <cassert>
#include <cuda_fp16.h>

__global__ void test(unsigned *memory) {
  __shared__ float sum;
  __shared__ int least;
  __shared__ unsigned up, down, bits;
  __shared__ __half2 pair;
  int thread = threadIdx.x;
  if (thread == 0) sum = least = up = down = bits = 0, pair = __float2half2_rn(0);
  __syncthreads();
  float *own = (float *)memory + blockIdx.x;
  atomicAdd(own, 0.5f);
  atomicAdd(&sum, thread);
  atomicMin(&least, 10 - thread);
  atomicInc(&up, 9);
  atomicDec(&down, 9);
  atomicOr_block(&bits, 1u << thread % 8);
  atomicAdd(&pair, __floats2half2_rn(1, -2));
  __syncthreads();
  assert(*own == 32 && sum == 2016 && least == -53 && up == 4 && down == 6 && bits == 255);
  assert(__low2float(pair) == 64 && __high2float(pair) == -128);
}
