// Atomics with an order, which WebGPU lacks.
#include <cassert>
#include <cuda/atomic>

__device__ void atomics(unsigned *own, int t) {
  __shared__ cuda::atomic<int, cuda::thread_scope_block> count;
  __shared__ float greatest;
  if (t == 0) count.store(0), greatest = 0;
  __syncthreads();
  count++, count -= 3;
  cuda::atomic_ref<float, cuda::thread_scope_block>(greatest).fetch_max(t, cuda::memory_order_relaxed);
  __syncthreads();
  assert(count.load() == -128 && greatest == 63);

  cuda::atomic_ref<unsigned, cuda::thread_scope_device> word(*own);
  unsigned expected = 1;
  assert(!word.compare_exchange_strong(expected, 5) && expected == 0);
  while (!word.compare_exchange_weak(expected, 12, cuda::memory_order_relaxed)) {}
  assert(word.fetch_or(3) == 12 && word.fetch_and(6) == 15 && word.fetch_xor(3) == 6 && word.fetch_sub(1) == 5);
  assert(word.fetch_min(2) == 4 && word.exchange(t + 1) == 2 && word == t + 1);
  cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_device);
}

__global__ void test(unsigned *memory) {
  unsigned t = threadIdx.x, *own = memory + 64 * blockIdx.x + t, x, y;
  atomics(own, t);
  asm volatile("atom.acq_rel.gpu.global.cas.b32 %0, [%2], 0, 7; ld.acquire.gpu.u32 %1, [%2];"
               : "=&r"(x), "=r"(y) : "l"(own + 512) : "memory");
  assert(x == 0 && y == 7);
}
