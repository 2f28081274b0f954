// A program's own names for the libraries' types, spans, and `auto` in the declarator of an array.
#include <cassert>
#include <cooperative_groups.h>
#include <cstddef>
#include <cub/cub.cuh>
#include <cuda/cmath>
#include <cuda/std/span>
#include <cuda/std/utility>
#include <type_traits>

using BlockReduce = cub::BlockReduce<int, 64>;
typedef cuda::std::pair<int, int> pair;
using uint8_t = std::uint8_t;

static_assert(std::conjunction_v<std::is_integral<int>, std::negation<std::is_signed<uint8_t>>>);
static_assert(!std::conjunction<std::true_type, std::false_type>::value && std::negation_v<std::false_type>);
static_assert(std::disjunction<std::false_type, std::true_type>::value && !std::disjunction_v<>);

__device__ int sum(cuda::std::span<const int> all) {
  int total = 0;
  for (int x : all) total += x;
  return total;
}

__global__ void test(unsigned *memory) {
  __shared__ BlockReduce::TempStorage storage;
  pair both = {BlockReduce(storage).Sum(1), 64};
  assert(threadIdx.x > 0 || both.first == both.second);

  int numbers[4] = {1, 2, 4, 8};
  cuda::std::span<int> all(numbers);
  assert(sum(all) == 15 && sum(all.first(1)) == 1 && sum(all.last(2)) == 12 && sum(all.subspan(1, 2)) == 6);
  assert(all.size_bytes() == 16 && all.front() == 1 && all.back() == 8 && all.subspan(4).empty());

  auto(&rows)[2][2] = reinterpret_cast<int(&)[2][2]>(numbers);
  assert(rows[1][0] == 4 && cuda::round_up(5, 4) == 8 && reinterpret_cast<std::byte *>(numbers)[4] == std::byte{2});

  namespace cg = cooperative_groups;
  cg::invoke_one(cg::this_thread_block(), [&](unsigned by) { memory[blockIdx.x] += by; }, 3u);
  __syncthreads();
  assert(memory[blockIdx.x] == 3);
}
