// CUB's primitives, with the sizes of their storage in CUB 3.0.
#include <cassert>
#include <cub/cub.cuh>

template <class Primitive> constexpr size_t bytes = sizeof(typename Primitive::TempStorage);
static_assert(bytes<cub::BlockReduce<float, 256>> == 44 && bytes<cub::BlockReduce<double, 100>> == 48, "");
static_assert(bytes<cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_RAKING>> == 640, "");
static_assert(bytes<cub::BlockReduce<int, 256, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>> == 1152, "");
static_assert(bytes<cub::BlockScan<int, 256>> == 1184 && bytes<cub::BlockScan<int, 256, cub::BLOCK_SCAN_WARP_SCANS>> == 64, "");
static_assert(bytes<cub::BlockLoad<float, 128, 8, cub::BLOCK_LOAD_WARP_TRANSPOSE>> == 4224, "");
static_assert(bytes<cub::BlockStore<float, 128, 4, cub::BLOCK_STORE_TRANSPOSE>> == 2064, "");

struct Later { __device__ int operator()(int a, int b) const { return b % 5 ? a : b; } };
struct Running {
  int sum;
  __device__ int operator()(int total) { return (sum += total) - total; }
};

__device__ void in_warps(int t) {
  typedef cub::WarpReduce<cub::KeyValuePair<int, float>, 8> Reduce;
  __shared__ Reduce::TempStorage reducing[8];
  __shared__ cub::WarpReduce<int>::TempStorage summing[2];
  __shared__ cub::WarpScan<int>::TempStorage scanning[2];
  auto best = Reduce(reducing[t / 8]).Reduce({t, (float)(t % 8 % 3)}, cub::ArgMax());
  int sum = cub::WarpReduce<int>(summing[t / 32]).Sum(2, 11), before, through, total;
  assert(t % 8 || best.key == t + 2);
  assert(t % 32 || sum == 22);
  cub::WarpScan<int> scan(scanning[t / 32]);
  scan.ExclusiveSum(3, before, total);
  scan.InclusiveSum(1, through);
  assert(before == t % 32 * 3 && total == 96 && through == t % 32 + 1 && scan.Broadcast(t, 4) == (t & 32) + 4);
}

__global__ void test(unsigned *memory) {
  typedef cub::BlockReduce<int, 64> Reduce;
  typedef cub::BlockScan<int, 64> Scan;
  typedef cub::BlockLoad<int, 64, 8, cub::BLOCK_LOAD_WARP_TRANSPOSE> Load;
  typedef cub::BlockStore<int, 64, 8, cub::BLOCK_STORE_TRANSPOSE> Store;
  __shared__ union { Reduce::TempStorage reduce; Scan::TempStorage scan; Load::TempStorage load; Store::TempStorage store; } shared;
  int t = threadIdx.x, *tile = (int *)memory + 512 * blockIdx.x, items[8], x, total;
  in_warps(t);

  for (int &item : items) item = 1;
  Running running = {100};
  Scan(shared.scan).ExclusiveSum(items, items, running);
  assert(items[3] == 100 + 8 * t + 3 && running.sum == (t < 32 ? 612 : 100));
  __syncthreads();
  Store(shared.store).Store(tile, items);
  __syncthreads();
  assert(tile[t] == 100 + t);
  Load(shared.load).Load(tile, items, 500, -1);
  assert(items[5] == (t < 62 ? 105 + 8 * t : -1));
  __syncthreads();
  cub::BlockLoad<int, 64, 8, cub::BLOCK_LOAD_STRIPED>().Load(tile, items);
  x = Reduce(shared.reduce).Sum(items);
  assert(items[1] == 164 + t && (t || x == 512 * 100 + 511 * 256));
  __syncthreads();
  x = Reduce().Reduce(t, Later(), 50);
  assert(t || x == 45);
  Scan(shared.scan).InclusiveScan(t, x, Later(), total);
  assert(x == t - t % 5 && total == 60);
  __syncthreads();
  Scan(shared.scan).ExclusiveScan(t + 1, x, -5, Later());
  assert(x == (t < 5 ? -5 : t - t % 5));
}
