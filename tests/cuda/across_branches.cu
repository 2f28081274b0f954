// Since Volta, the lanes of a mask may meet at different calls of one warp function.
#include <assert.h>

__device__ __noinline__ int from_neighbour(int x) { return __shfl_xor_sync(~0u, x, 1); }

__global__ void test(unsigned *out) {
  __shared__ int shared[64];
  int t = threadIdx.x, lane = t % 32;
  if (t & 1) assert(__shfl_xor_sync(~0u, t, 1) == -(t ^ 1));
  else assert(__shfl_xor_sync(~0u, -t, 1) == (t ^ 1));

  if (lane < 4) assert(__ballot_sync(~0u, 1) == 0x8000000f);
  else assert(__ballot_sync(~0u, lane == 31) == 0x8000000f);

  if (t & 1) assert(from_neighbour(100) == 200);
  else assert(from_neighbour(200) == 100);

  if (lane < 16) {
    shared[t] = 1;
    __syncwarp();
    assert(shared[t + 16] == 2);
  } else {
    shared[t] = 2;
    __syncwarp();
    assert(shared[t - 16] == 1);
  }

  // One side meets in a loop, and the other at calls in a row.
  if (t & 1) {
    for (int round = 0; round < 2 + out[0]; round++) assert(__shfl_up_sync(~0u, round, 1) == 10 + round);
  } else {
    __shfl_up_sync(~0u, 10, 1);
    __shfl_up_sync(~0u, 11, 1);
  }
  __syncthreads();
  if (t >= 40) return;
  assert(__popc(__ballot_sync(~0u, 1)) == (t < 32 ? 32 : 8));
}
