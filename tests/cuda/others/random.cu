// cuRAND's device API. The numbers are what NVIDIA's own header gives.
#include <cassert>
#include <curand_kernel.h>

static_assert(sizeof(curandState) == 48 && sizeof(curandStatePhilox4_32_10_t) == 64, "");

template <class State> __device__ void generate(const unsigned *fifths, const double *reals, unsigned last) {
  unsigned long long t = threadIdx.x;
  State state;
  curand_init(0x123456789abc, t * t * t * t * 1000003 * 5000, t * 7, &state);
  for (int i = 0; i < 4; i++) curand(&state);
  assert(curand(&state) == fifths[t]);

  curand_init(1234, 5, 1, &state);
  assert(curand_uniform(&state) == reals[0] && curand_uniform_double(&state) == reals[1]);
  for (int i = 2; i < 4; i++) assert(fabs(curand_normal(&state) - reals[i]) < 2e-3);
  for (int i = 4; i < 6; i++) assert(fabs(curand_normal_double(&state) - reals[i]) < 1e-13);
  for (int i = 6; i < 8; i++) assert(fabs(curand_log_normal(&state, 1, 0.5f) - reals[i]) < 1e-2);
  assert(fabs(curand_log_normal_double(&state, 1, 0.5) - reals[8]) < 1e-13);
  skipahead(1001, &state);
  skipahead_sequence(3, &state);
  assert(curand(&state) == last);
}

__global__ void test(unsigned *) {
  if (threadIdx.x >= 4) return;
  if (blockIdx.x == 0) {
    const unsigned fifths[] = {0xc217329a, 0x2d8800f6, 0xf3f9fa8d, 0x8efbb873};
    const double reals[] = {0x1.00a348p-1, 0x1.856a0471c22d9p-2, -1.099981, -1.041746, 0.402236645479845,
                            0.578287479239911, 5.374833, 4.175041, 7.00861367267564};
    return generate<curandState>(fifths, reals, 0xe73b8f61);
  }
  const unsigned fifths[] = {0x245f1dba, 0xa412764f, 0xcd09007, 0xd857abae};
  const double reals[] = {0x1.6f4236p-1, 0x1.164f419ap-1, 0.5947061, -0.496999, 1.46478381609225,
                          1.04984528934284, 2.887281, 3.607019, 3.80075033460891};
  generate<curandStatePhilox4_32_10_t>(fifths, reals, 0xd2a862c9);

  const unsigned sums[] = {0x764a427d, 0x75bd74b7, 0x5674bd5a, 0x7bc61dff};
  curandStatePhilox4_32_10_t philox;
  curand_init(9, 2, threadIdx.x, &philox);
  uint4 four = curand4(&philox);
  assert(four.x + 3 * four.y + 5 * four.z + 7 * four.w == sums[threadIdx.x]);
  if (threadIdx.x < 3) return;
  assert(curand_uniform4(&philox).w == 0x1.557cb6p-2f && fabs(curand_normal4(&philox).z - 0.1411513) < 2e-3);
  assert(curand_uniform2_double(&philox).y == 0x1.362ea9c5de268p-5);

  curandDirectionVectors32_t narrow;
  curandDirectionVectors64_t wide;
  for (int i = 0; i < 64; i++) wide[i] = 0x9e3779b97f4a7c15 * (i + 1);
  for (int i = 0; i < 32; i++) narrow[i] = wide[i] >> 32;
  curandStateSobol32 a;
  curandStateSobol64 b;
  curand_init(narrow, 6, &a);
  curand_init(wide, 6, &b);
  assert(curand(&a) == 0x44911495 && curand_uniform(&a) == 0x1.b54cdap-1f && curand_uniform_double(&a) == 0x1.44f71794p-1);
  assert(curand(&b) == 0x449114950295082a && curand_uniform(&b) == 0x1.b54cdap-1f);
  assert(curand_uniform_double(&b) == 0x1.44f7179301edp-1);
}
