// The vectors' arithmetic of CUDA's samples. With their `helper_math.h`, nvcc compiles this too.
#include <cassert>
#include <helper_math.h>

__host__ __device__ bool same(float3 v, float x, float y, float z) { return v.x == x && v.y == y && v.z == z; }

// The header lacks this, so programs add it.
__host__ __device__ int3 operator/(int3 v, int by) { return make_int3(v.x / by, v.y / by, -1); }

__host__ __device__ void check_all(float one) {
  float3 a = make_float3(one, 2, 3), b = make_float3(make_float4(make_float3(make_float2(one * 4), -2), 9));
  assert(same(a + b, 5, 6, 1) && same(1 - a * 2, -1, -3, -5) && same(-b, -4, -4, 2) && same(12 / a, 12, 6, 4));
  assert(same(cross(a, b), -16, 14, -4) && dot(a, b) == 6 && length(b) == 6);
  assert(fabsf(normalize(b).z + 1 / 3.0f) < 1e-6f && same(reflect(a, make_float3(0, 1, 0)), 1, -2, 3));
  assert(same(lerp(a, b, 0.5f), 2.5f, 3, 0.5f) && same(clamp(b, 0.0f, 3.0f), 3, 3, 0) && clamp(7, 0, 5) == 5);
  assert(same(fminf(a, b), 1, 2, -2) && same(fmaxf(a, b), 4, 4, 3) && same(fabs(b), 4, 4, 2));
  assert(same(floorf(a / 2), 0, 1, 1) && same(fracf(a / 2), 0.5f, 0, 0.5f) && smoothstep(0.0f, 4.0f, one) == 0.15625f);
  a += b, a *= 2, a -= 1, a /= make_float3(3, 11, 1);
  assert(same(a, 3, 1, 1));
  int3 whole = make_int3(b * 0.9f);
  assert(same(make_float3(abs(whole)), 3, 3, 1) && same(make_float3(max(whole, make_int3(0)) / 3), 1, 1, -1));
  uint4 wide = make_uint4(make_uint3(2u), 5u) * 3u;
  assert(dot(wide, make_uint4(1u)) == 33 && min(wide, make_uint4(7u)).w == 7);
}

__global__ void test(unsigned *memory) { check_all(memory[0] + 1); }
