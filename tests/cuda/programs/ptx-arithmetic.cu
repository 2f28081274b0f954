// More inline PTX, against the PTX manual's definitions: bits, carries, conversions and lanes.
#include <cassert>

__device__ void bits(unsigned t) {
  unsigned a, b, x = 0x80f1a27c + t * 0x01030507;
  asm("prmt.b32 %0, %1, 0x44332291, 0x5c30;" : "=r"(a) : "r"(x));
  assert(a == ((x & 255) | (x >> 24) << 8 | 0x22ff0000));
  asm("bfi.b32 %0, %1, 0xaaaaaaaa, 8, 12;" : "=r"(a) : "r"(x));
  assert(a == (0xaaa000aa | (x & 0xfff) << 8));
  asm("bfe.s32 %0, %2, 4, 8; bfe.s32 %1, %2, 28, 8;" : "=&r"(a), "=&r"(b) : "r"(x));
  assert(a == (int)(x << 20) >> 24 && b == (int)x >> 28);
  asm("bfind.u32 %0, %1;" : "=r"(a) : "r"(t));
  assert(a == 31 - __clz(t));
  asm("shf.l.wrap.b32 %0, %2, 0x1234, %3; shf.r.clamp.b32 %1, %2, 0x1234, %3;" : "=&r"(a), "=&r"(b) : "r"(x), "r"(t));
  assert(a == __funnelshift_l(x, 0x1234, t) && b == __funnelshift_rc(x, 0x1234, t));
  asm("dp4a.s32.u32 %0, 0xff020000, %1, 5;" : "=r"(a) : "r"(x));
  assert(a == 5 - (x >> 24) + 2 * (x >> 16 & 255));
  asm("div.u32 %0, %2, 7; rem.s32 %1, %2, 7;" : "=&r"(a), "=&r"(b) : "r"(x));
  assert(a == x / 7 && b == (int)x % 7);

  unsigned long long wide = 0x5ull << 32 | x, product;
  asm("add.cc.u32 %0, %2, %2; addc.u32 %1, 5, 5;" : "=&r"(a), "=&r"(b) : "r"(x));
  assert(((unsigned long long)b << 32 | a) == 2 * wide);
  asm("sub.cc.u32 %0, 0x90000000, %2; subc.u32 %1, 9, 5;" : "=&r"(a), "=&r"(b) : "r"(x));
  assert(((unsigned long long)b << 32 | a) == 0x990000000 - wide);
  asm("mad.lo.cc.u32 %0, %2, %2, %2; madc.hi.u32 %1, %2, %2, 5;" : "=&r"(a), "=&r"(b) : "r"(x));
  asm("mad.wide.u32 %0, %1, %1, %2;" : "=l"(product) : "r"(x), "l"(wide));
  assert(product == (unsigned long long)x * x + wide && ((unsigned long long)b << 32 | a) == product);

  a = 1;
  asm("{ .reg .pred p, q; // Which threads add.\n"
      "setp.lt.u32 p, %1, 9; setp.gt.u32 q, %1, 3; and.pred p, p, q; @p add.u32 %0, %0, 10; @!q mov.u32 %0, 0; }"
      : "+r"(a) : "r"(t));
  assert(a == (t < 4 ? 0 : t < 9 ? 11 : 1));
}

__device__ void floats(unsigned t) {
  unsigned a, b;
  float x = t * 0.25f - 8, y;
  asm("cvt.rmi.s32.f32 %0, %2; cvt.rni.sat.u8.f32 %1, %3;" : "=&r"(a), "=&r"(b) : "f"(x), "f"(x * 100));
  assert(a == (int)floorf(x) && b == min(max((int)(x * 100), 0), 255));
  asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(a) : "f"(x * 1e30f));
  assert(a == (x < 0 ? 0x80000000 : x > 0 ? 0x7fffffff : 0));
  asm("cvt.rn.f16x2.f32 %0, %1, 0f3F800000; fma.rn.f16x2 %0, %0, %0, %0;" : "=&r"(a) : "f"(2.0f + t * 0));
  assert(a == 0x46004000);
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(a) : "f"(0x1.01p0f), "f"(0x1.03p0f));
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(b) : "f"(0x1.002p0f));
  assert(a == 0x3f803f82 && b == 0x3f802000);
  asm("mul.ftz.f32 %0, %1, 0f3F000000;" : "=f"(y) : "f"(0x1p-126f));
  assert(__float_as_uint(y) == 0);
}

__device__ void lanes(unsigned t) {
  unsigned a, b, lane = t % 32;
  asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %2, 3, 0x1800, -1; selp.u32 %1, 1, 0, p; }" : "=r"(a), "=r"(b) : "r"(t));
  assert(b == (t % 8 >= 3) && a == t - 3 * b);
  asm volatile("shfl.sync.down.b32 %0, %2, 3, 0x101f, -1; shfl.sync.bfly.b32 %1, %2, 5, 31, -1;" : "=&r"(a), "=&r"(b) : "r"(t));
  assert(a == (t % 16 < 13 ? t + 3 : t) && b == (t ^ 5));
  asm volatile("shfl.sync.idx.b32 %0, %1, 10, 0x181f, 0xffffffff;" : "=r"(a) : "r"(t));
  assert(a == (t & ~7) + 2);
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %2, 5; vote.sync.ballot.b32 %0, !p, -1; vote.sync.any.pred p, p, -1;"
               "selp.u32 %1, 1, 0, p; }" : "=&r"(a), "=&r"(b) : "r"(t));
  assert(a == (t < 32 ? ~31u : ~0u) && b == (t < 32));
  asm volatile("redux.sync.add.u32 %0, %1, 0xffffffff;" : "=r"(a) : "r"(lane));
  assert(a == 496);
  // Element (row, column) is 8 * row + column.
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(a) : "r"(2 * lane * 0x10001 + 0x10000));
  assert(a == (lane % 4 * 16 + lane / 4) * 0x10001 + 0x80000);
}

__global__ void test(unsigned *) { bits(threadIdx.x), floats(threadIdx.x), lanes(threadIdx.x); }
