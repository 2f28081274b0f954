// Hashes what the narrow floats' conversions and operators give. With nvcc this is a host program that needs no GPU, and
// `nvcc -w conversions.cu -o record && ./record > conversions.json` records the toolkit's own answers.
#include <cstdio>
#include <cstring>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#define BOTH __host__ __device__
constexpr int COLUMNS = 64, INPUTS = 1024;

template <class To, class From> BOTH To bits(From x) {
  To result;
  memcpy(&result, &x, sizeof(To));
  return result;
}

// NaNs differ in their payloads.
BOTH unsigned word(float x) { return x != x ? 1 : bits<unsigned>(x); }
BOTH unsigned word(__half x) { return __hisnan(x) ? 1 : __half_as_ushort(x) + 2; }
BOTH unsigned word(__nv_bfloat16 x) { return __hisnan(x) ? 1 : __bfloat16_as_ushort(x) + 2; }

BOTH unsigned scramble(unsigned x) {
  x = (x + 1) * 0x9e3779b1u;
  return (x ^ x >> 15) * 0x85ebca6bu;
}

// Normal floats around the narrow formats' ranges, many of them ties, and the special values.
BOTH float input(unsigned i) {
  const unsigned special[] = {0, 0x80000000, 0x7f800000, 0xff800000, 0x477ff000, 0x477fefff, 0x43e80000, 0x7f7fffff};
  unsigned random = scramble(i), exponent = 100 + scramble(~i) % 46, kept = ~0u << (i % 3 ? 12 + i % 9 : 0);
  return bits<float>(i < 8 ? special[i] : (random & 0x807fffff & kept) | exponent << 23);
}

template <class Add> BOTH void convert(unsigned i, Add add) {
  float x = input(i), y = input(i + 8);
  double nudged = (double)x * (1 + 0x1p-40);
  int n = (int)scramble(i) >> i % 32;
  long long wide = (long long)n * 0x10000001;
  __half h = x, g = y;
  __nv_bfloat16 b = x, c = y;
  const unsigned columns[] = {
    word(h), word(__float2half_rz(x)), word(__float2half_ru(x)), word(__float2half_rd(x)), word(__double2half(nudged)),
    word(b), word(__float2bfloat16_rz(x)), word(__float2bfloat16_ru(x)), word(__float2bfloat16_rd(x)),
    word(__double2bfloat16(nudged)),
    word(__half(n)), word(__int2half_rz(n)), word(__int2half_rd(n)), word(__ll2half_ru(wide)), word(__half((unsigned)n)),
    word(__nv_bfloat16(n)), word(__nv_bfloat16(wide)), word(__nv_bfloat16((unsigned)n)),
    word((float)h), word((float)b), (unsigned)(int)h, (unsigned)(short)h, (unsigned char)h, (unsigned)h,
    (unsigned)(int)b, (unsigned)(signed char)b, (unsigned)(long long)b, (bool)h,
    word(h + g), word(h - g), word(h * g), word(h / g), word(-h), word(__hmax(h, g)), word(__hmin(h, g)),
    word(b + c), word(b - c), word(b * c), word(b / c), word(__habs(b)), word(__hmax(b, c)), h < g, b >= c,
    word(__high2float(__hmul2(__half2(h, g), __floats2half2_rn(y, x)))),
    __nv_fp8_e4m3(x).__x, __nv_fp8_e5m2(x).__x, __nv_fp8_e4m3(nudged).__x, __nv_fp8_e5m2(h).__x, __nv_fp8_e4m3(n).__x,
    __nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E5M2), __nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E4M3) & 0x7fu,
    word((float)bits<__nv_fp8_e4m3>(i)), word((float)bits<__nv_fp8_e5m2>(i)), word(__half(bits<__nv_fp8_e4m3>(i))),
    __nv_fp8x4_e4m3(make_float4(x, y, -x, 1)).__x, word(__half(b)), word(__nv_bfloat16(h)),
  };
  for (unsigned column = 0; column < sizeof(columns) / 4; column++) add(column, scramble(columns[column] ^ scramble(i)));
}

__global__ void hash(unsigned *sums) {
  convert(blockIdx.x * blockDim.x + threadIdx.x, [=](unsigned column, unsigned x) { atomicAdd(sums + column, x); });
}

int main() {
  unsigned sums[COLUMNS] = {};
  for (unsigned i = 0; i < INPUTS; i++) convert(i, [&](unsigned column, unsigned x) { sums[column] += x; });
  for (int column = 0; column < COLUMNS; column++) printf("%s%u", column ? ", " : "[", sums[column]);
  printf("]\n");
}
