#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__global__ void test(unsigned *) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  int thread = block.thread_rank(), rank = tile.thread_rank();
  assert(thread == threadIdx.x && block.size() == 64 && block.group_index().x == blockIdx.x);
  assert(cg::this_grid().thread_rank() == blockIdx.x * 64 + thread);
  assert(rank == thread % 8 && tile.meta_group_rank() == thread / 8 && tile.meta_group_size() == 8);
  assert(tile.shfl(make_float2(1, thread), 3).y == thread - rank + 3);
  assert(block.thread_index().x == thread && block.group_dim().x == 64 && cg::group_size(tile) == 8);
  assert(cg::this_grid().block_index().x == blockIdx.x && cg::this_grid().group_dim().x == 2);
  int are_same;
  assert(tile.match_any(rank / 4) == (rank < 4 ? 15 : 240) && tile.match_all(1, are_same) == 255 && are_same);
  assert(cg::reduce(tile, rank + 8, cg::bit_and<int>()) == 8 && cg::reduce(tile, rank, cg::bit_or<int>()) == 7);
  assert(cg::reduce(tile, rank % 7, cg::bit_xor<int>()) == 7);
  assert(tile.ballot(rank < 3) == 7);
  assert(cg::reduce(tile, thread, cg::plus<int>()) == (thread - rank) * 8 + 28);
  assert(cg::reduce(tile, (float)rank, cg::greater<float>()) == 7);
  assert(cg::exclusive_scan(tile, 2) == 2 * rank);

  cg::coalesced_group thirds = cg::labeled_partition(cg::tiled_partition<32>(block), thread % 32 % 3);
  int place = thread % 32 / 3, count = thread % 32 % 3 < 2 ? 11 : 10;
  assert(thirds.thread_rank() == place && thirds.size() == count && thirds.ballot(place > 8) == (count == 11 ? 0x600 : 0x200));
  assert(thirds.shfl_down(thread, 1) == thread + 3 || place + 1 == count);
  assert(cg::reduce(thirds, 2, cg::plus<int>()) == 2 * count && cg::exclusive_scan(thirds, 1) == place);
  assert(cg::binary_partition(tile, rank < 3).size() == (rank < 3 ? 3 : 5));

  __shared__ int values[64];
  values[thread] = thread;
  tile.sync();
  assert(values[thread ^ 7] == (thread ^ 7));
  cg::sync(block);
  assert(values[63 - thread] == 63 - thread);
}
