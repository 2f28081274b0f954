// The functions that are not simply OpenCL's. The inexact values are those of Python's `math` and `statistics`.
#include <cassert>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cuda_bf16.h>
#include <limits>
#include <type_traits>

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float4) == 16 && alignof(short4) == 8, "");
static_assert(alignof(double2) == 16 && alignof(__half2) == 4 && sizeof(dim3) == 12, "");
static_assert(std::is_same_v<int64_t, long> && std::is_unsigned_v<size_t> && !std::is_integral_v<float>, "");
static_assert(std::is_same_v<decltype(pow(1.0f, 2)), double> && std::is_same_v<decltype(min(1, 2u)), unsigned>, "");
static_assert(std::is_same_v<decltype(sqrt(1.0f)), float> && std::is_same_v<decltype(std::sqrt(1)), double>, "");
static_assert(std::numeric_limits<short>::min() == -32768 && std::numeric_limits<float>::lowest() == -FLT_MAX, "");

__device__ bool is_near(float x, float expected) { return fabsf(x - expected) <= 1e-6f * fabsf(expected); }

// `memory` holds zeros, which keeps the compiler from working the answers out.
__global__ void test(unsigned *memory) {
  unsigned z = memory[0];
  float one = 1 + z, tiny = 0x1p-60f * one;
  assert(__clz(z) == 32 && __ffs(z + 8) == 4 && __popcll(~0ull + z) == 64 && __brev(z + 1) == 0x80000000);
  assert(__byte_perm(0x33221100 + z, 0x77665544, 0x7052) == 0x77005522);
  assert(__funnelshift_l(0x80000000, z + 1, 33) == 3 && __funnelshift_rc(1, z + 2, 40) == 2);
  assert(__mul24(0x1ffffff + z, 5) == -5 && __umul64hi(1ull << 63, z + 6) == 3 && __sad(z - 3, 4, 1) == 8);
  assert(__dp4a((int)(0x01ff0203 + z), 0x02020202, 1) == 11);
  assert(__vsubss4(0x80017f00 + z, 0x0102ff01) == 0x80ff7fff && __vcmpne2(z + 5, 5u << 16 | 5) == 0xffff0000);
  assert(__float2int_rn(2.5f * one) == 2 && __float2int_rd(-0.5f * one) == -1 && __float2uint_rz(-one) == 0);
  assert(__int2float_ru(z + 16777217) == 16777218 && __saturatef(2 * one) == 1 && lroundf(2.5f * one) == 3);
  assert(__fadd_ru(one, tiny) == 1 + FLT_EPSILON && __fadd_rz(one, tiny) == 1 && __fsub_rd(one, tiny) < 1);
  assert(signbit(__fsub_rd(one, 1)) && __fdiv_ru(one, 3) == 0x1.555556p-2f && __fdiv_rz(one, 3) == 0x1.555554p-2f);
  assert(one / 3 == 0x1.555556p-2f && sqrtf(2 * one) == 0x1.6a09e6p0f);
  assert(is_near(erfinvf(0.25f * one), 0.225312055f) && is_near(erfinvf(-0.75f * one), -0.813419848f));
  assert(is_near(erfcinvf(tiny), 6.25860429f) && is_near(normcdfinvf(0.125f * one), -1.15034938f));
  assert(is_near(normcdff(-10 * one), 7.61985302e-24f) && is_near(norm3df(2e30f * one, 3e30f, 6e30f), 7e30f));
  // The product is a tie, which the addend breaks.
  assert(__bfloat162float(__hfma(__nv_bfloat16(1.0625f * one), 1.0625f, tiny)) == 1.1328125f);
}
