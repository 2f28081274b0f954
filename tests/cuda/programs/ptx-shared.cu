// PTX's addresses of shared memory, and a product by `cp.async`, `ldmatrix` and `mma`.
#include <cassert>
#include <cuda_fp16.h>

__device__ int left(int row, int k) { return (row * 3 + k * 5) % 7 - 3; }
__device__ int right(int k, int column) { return (k * 2 + column * 7) % 11 - 5; }
__device__ unsigned address(const void *shared) { return __cvta_generic_to_shared(shared); }

__global__ void test(unsigned *memory) {
  __shared__ __align__(16) half a[16][16], b[16][8], c[16][8];
  __shared__ __align__(16) unsigned words[64][4], count;
  unsigned t = threadIdx.x, lane = t % 32, x, y;
  half *source = (half *)memory + 1024 * blockIdx.x;
  for (int i = t; i < 256; i += 64) source[i] = left(i / 16, i % 16);
  for (int i = t; i < 128; i += 64) b[i / 8][i % 8] = right(i / 8, i % 8);
  if (t == 0) count = 0;
  __syncthreads();

  if (t < 32) asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(address(a) + 16 * t), "l"(source + 8 * t));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address(words[t])), "l"(source), "n"(16), "r"(t % 3 * 8));
  asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
  asm volatile("red.shared.add.u32 [%0], 2;" ::"r"(address(&count)) : "memory");
  __syncthreads();
  asm volatile("{ .reg .u64 wide; .reg .u32 at; cvta.to.shared.u64 wide, %2; cvt.u32.u64 at, wide;"
               "ld.shared.v2.u32 {%0, %1}, [at + 8]; }" : "=r"(x), "=r"(y) : "l"(words[t]) : "memory");
  assert(y == (t % 3 == 2 ? ((unsigned *)source)[3] : 0) && words[t][0] == (t % 3 ? *(unsigned *)source : 0) && count == 128);
  asm volatile("st.shared.u8 [%1], 0x80; ld.shared.s8 %0, [%1];" : "=r"(x) : "r"(address(words[t])) : "memory");
  assert(x == -128 && __cvta_shared_to_generic(address(&count)) == &count && __isShared(a) && !__isShared(memory));
  asm volatile("atom.relaxed.gpu.global.cas.b32 %0, [%2], 0, 7; ld.relaxed.gpu.u32 %1, [%2];"
               : "=&r"(x), "=r"(y) : "l"(source + 512 + 2 * t) : "memory");
  assert(x == 0 && y == 7);

  unsigned rows[4], columns[2], sums[2] = {};
  asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(rows[0]), "=r"(rows[1]), "=r"(rows[2]), "=r"(rows[3]) : "r"(address(&a[lane % 16][lane / 16 * 8])));
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];" : "=r"(columns[0]), "=r"(columns[1]) : "l"(b[lane % 16]));
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
               : "+r"(sums[0]), "+r"(sums[1])
               : "r"(rows[0]), "r"(rows[1]), "r"(rows[2]), "r"(rows[3]), "r"(columns[0]), "r"(columns[1]));
  if (t < 32) {
    asm volatile("stmatrix.sync.aligned.x2.m8n8.shared.b16 [%0], {%1, %2};" ::"r"(address(c[lane % 16])), "r"(sums[0]), "r"(sums[1]) : "memory");
  }
  __syncthreads();
  for (int i = t; i < 128; i += 64) {
    int sum = 0;
    for (int k = 0; k < 16; k++) sum += left(i / 8, k) * right(k, i % 8);
    assert((int)c[i / 8][i % 8] == sum);
  }
}
