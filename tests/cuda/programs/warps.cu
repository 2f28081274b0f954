// The warp functions, against what the programming guide says of each lane.
#include <cassert>
#include <cuda_fp16.h>

__global__ void test(unsigned *) {
  const unsigned all = 0xffffffff;
  int thread = threadIdx.x, lane = thread % warpSize, first = thread - lane;
  assert(warpSize == 32 && __activemask() == all);
  assert(__shfl_sync(all, thread, 37) == first + 5);
  assert(__shfl_sync(all, thread, 10, 8) == thread / 8 * 8 + 2);
  assert(__shfl_up_sync(all, thread, 3, 16) == (lane % 16 < 3 ? thread : thread - 3));
  assert(__shfl_down_sync(all, thread * 0.5, 5) == (lane > 26 ? thread : thread + 5) * 0.5);
  assert(__shfl_xor_sync(all, (long long)thread << 40, 1) == (long long)(thread ^ 1) << 40);
  assert(__shfl_xor_sync(all, thread, 8, 8) == (lane & 8 ? thread - 8 : thread));
  assert(__half2float(__shfl_xor_sync(all, __half(thread), 2)) == (thread ^ 2));
  assert(__ballot_sync(all, lane % 4 == 0) == 0x11111111);
  assert(__any_sync(all, thread == 40) == (first == 32));
  assert(__all_sync(all, thread != 40) == (first == 0));
  assert(__match_any_sync(all, lane / 8) == 0xffu << lane / 8 * 8);
  assert(__reduce_add_sync(all, lane) == 496);

  unsigned own_half = lane < 16 ? 0xffff : 0xffff0000;
  assert(__reduce_max_sync(own_half, -lane) == (lane < 16 ? 0 : -16));
  assert(__ballot_sync(own_half, 1) == own_half);
  unsigned odd = __ballot_sync(all, lane & 1);
  if (lane & 1) assert(__shfl_xor_sync(odd, lane, 2) == (lane ^ 2));

  assert(__syncthreads_count(thread % 4 == 0) == 16);
  assert(__syncthreads_or(thread == 63));
  assert(!__syncthreads_and(thread));

  // Nothing waits for a thread that has exited.
  __shared__ int values[64];
  if (thread >= 48) return;
  values[thread] = thread;
  __syncthreads();
  assert(values[47 - thread] == 47 - thread);
  assert(__ballot_sync(all, 1) == (first ? 0xffff : all));
  assert(__syncthreads_count(1) == 48);
}
