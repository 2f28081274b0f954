// out[0] counts the checks, and out[1] is the line of the first that fails. `one` is 1, which no compiler can know.
#define CHECK(...) (out[0]++, out[1] = out[1] == 0 && !(__VA_ARGS__) ? __LINE__ : out[1])
#define TEST __global__ void test(int *out, int one)

#ifndef __CUDACC__
#include <cstdio>
#include <initializer_list>
#include <new>
#define __global__
#define __device__
#define __host__
#define __constant__
#define __shared__ static
TEST;
int main() {
  int out[2] = {};
  test(out, 1);
  return out[1] && std::printf("line %d fails\n", out[1]);
}
#endif
