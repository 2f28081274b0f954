// The parts of `others/random.cu` and `others/special.cu` that need no doubles, which a WebGPU adapter takes long to compile.
#include <cassert>
#include <curand_kernel.h>

__global__ void test(unsigned *zeros) {
  if (threadIdx.x > 0) return;
  curandState xorwow;
  curandStatePhilox4_32_10_t philox;
  curand_init(1234 + *zeros, 5, 1, &xorwow);
  curand_init(1234 + *zeros, 5, 1, &philox);
  assert(curand_uniform(&xorwow) == 0x1.00a348p-1f && curand_uniform(&philox) == 0x1.6f4236p-1f);
  assert(fabsf(j0f(11.25f + *zeros) + 0.12266024f) < 2.2e-6f);
}
