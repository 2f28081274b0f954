// Inline PTX, against the PTX manual's definitions.
#include <cassert>

__global__ void test(unsigned *memory) {
  unsigned thread = threadIdx.x, a, b, *own = memory + 2 * (blockIdx.x * 64 + thread);
  asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_le;" : "=r"(a), "=r"(b));
  assert(a == thread % 32 && b == ~0u >> (31 - a));
  asm("shl.b32 %0, 1, %1;" : "=r"(a) : "r"(thread));
  assert(a == (thread < 32 ? 1u << thread : 0));
  asm("bfe.u32 %0, %1, 4, 8;" : "=r"(a) : "r"(0x12345678 + thread));
  assert(a == ((0x12345678 + thread) >> 4 & 255));
  asm("lop3.b32 %0, %1, %2, %3, 0xea;" : "=r"(a) : "r"(thread), "r"(0x15), "n"(0x100));
  assert(a == ((thread & 0x15) | 0x100));
  asm("{ .reg .pred p; setp.lt.s32 p, %1, 10; selp.u32 %0, 7, %1, p; }" : "=r"(a) : "r"(thread));
  assert(a == (thread < 10 ? 7 : thread));

  long long wide;
  asm("mul.wide.s32 %0, %1, -2;" : "=l"(wide) : "r"(thread + 1));
  asm("mov.b64 {%0, %1}, %2;" : "=r"(a), "=r"(b) : "l"(wide));
  assert(a == -2 * (thread + 1) && b == ~0u);
  float x = thread;
  asm("fma.rn.f32 %0, %0, 0f40000000, %1;" : "+f"(x) : "f"(1.0f));
  assert(x == 2 * thread + 1);

  asm volatile("st.global.v2.u32 [%0], {%1, %2};" ::"l"(own), "r"(1), "r"(thread) : "memory");
  asm volatile("ld.global.cg.u32 %0, [%1+4];" : "=r"(a) : "l"(own) : "memory");
  assert(a == thread && own[0] == 1);
}
