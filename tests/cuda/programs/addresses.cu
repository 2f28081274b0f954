// Pointers that pass through memory, the heap, variables, and atomics of 16 bits.
#include <assert.h>
#include <cuda_fp16.h>

__device__ unsigned table[3] = {7, 8, 9};
__device__ unsigned *second = table + 1;
__device__ unsigned *slots[128];
__device__ const char *const names[] = {"even", "odd"};

__global__ void test(unsigned *out) {
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  assert(second[-1] == 7 && second == &table[1] && names[t & 1][0] == (t & 1 ? 'o' : 'e'));

  unsigned *own = (unsigned *)malloc(2 * sizeof(unsigned));
  assert(own && (size_t)own % 16 == 0 && (size_t)out % 256 == 0);
  slots[i] = t & 1 ? own : out + 2 * i;
  slots[i][1] = i;
  __syncthreads();
  assert(slots[i ^ 1][1] == (i ^ 1));
  assert(t & 1 || (size_t)slots[i] - (size_t)out == 8 * i);
  __syncthreads();
  free(own);

  __half *sums = (__half *)(out + 512) + 2 * blockIdx.x;
  atomicAdd(sums + (t & 1), __float2half(t & 1 ? 0.5f : 2.0f));
  unsigned short *flags = (unsigned short *)(out + 768);
  assert(atomicCAS(flags + i, 0, i + 1) == 0 && atomicCAS(flags + i, 0, 9) == i + 1);
  __syncthreads();
  assert(__half2float(sums[0]) == 64 && __half2float(sums[1]) == 16 && flags[i ^ 1] == (i ^ 1) + 1);
}
