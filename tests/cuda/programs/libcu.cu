// libcu++'s atomics, barriers and pipelines, and the other asynchronous copies.
#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/cmath>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

static_assert(sizeof(cuda::pipeline_shared_state<cuda::thread_scope_block, 2>) == 40, "");

__global__ void test(unsigned *memory) {
  __shared__ __align__(16) unsigned tiles[5][64];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  cg::thread_block block = cg::this_thread_block();
  unsigned t = threadIdx.x, *source = memory + 64 * blockIdx.x;
  cuda::atomic_ref<unsigned, cuda::thread_scope_device>(source[t]).fetch_add(t + 1, cuda::memory_order_relaxed);
  if (t == 0) init(&barrier, 64);
  block.sync();

  cuda::memcpy_async(block, tiles[0], source, cuda::aligned_size_t<16>(256), barrier);
  barrier.arrive_and_wait();
  auto shared = cuda::make_pipeline(block, &state);
  shared.producer_acquire();
  cuda::memcpy_async(block, tiles[1], source, sizeof(tiles[1]), shared);
  shared.producer_commit();
  shared.consumer_wait();
  assert(tiles[0][63 - t] == 64 - t && tiles[1][63 - t] == 64 - t);
  shared.consumer_release();

  auto own = cuda::make_pipeline();
  own.producer_acquire();
  cuda::memcpy_async(&tiles[2][t], source + (t ^ 1), sizeof(unsigned), own);
  own.producer_commit();
  cuda::pipeline_consumer_wait_prior<0>(own);
  __pipeline_memcpy_async(&tiles[3][t], source + t, 4, t % 2 * 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  assert(tiles[2][t] == (t ^ 1) + 1 && tiles[3][t] == (t % 2 ? 0 : t + 1));
  cg::memcpy_async(block, tiles[4], 64, source, 100);
  cg::wait(block);
  assert(tiles[4][63 - t] == 64 - t && cuda::ceil_div(65, 64) == 2);
  cg::wait_prior<1>(block);
}
