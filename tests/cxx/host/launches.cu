// What passes between the two sides. Only nvcc can build this one.
#include "check.h"

__constant__ int factors[2] = {2, 3};
__device__ int total;
__managed__ int shared = 5;

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 2;
#endif
}

struct Shape {
  __host__ __device__ virtual int corners() const = 0;
  __host__ __device__ virtual ~Shape() {}
};
struct Square : Shape {
  __host__ __device__ int corners() const override { return 4; }
};
struct Pair : Shape {
  Shape *parts[2];
  __device__ Pair(Shape *a, Shape *b) : parts{a, b} {}
  __host__ __device__ int corners() const override { return parts[0]->corners() + parts[1]->corners(); }
};

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ bool is_odd(int n);
__device__ bool is_even(int n) { return n == 0 || is_odd(n - 1); }
__device__ bool is_odd(int n) { return n != 0 && is_even(n - 1); }

template <class T, int Index> __global__ void scale(T *x, T extra = 0) { *x = *x * factors[Index] + extra; }
template <class F> __global__ void call(F function) { total = function(); }
template <class T> __device__ T squared(T x) { return x * x; }
template <class T, T (*Function)(T)> __global__ void map(T *x) { *x = Function(*x); }
__global__ void make(Shape **shape) { *shape = new Square; }
__global__ void use(Shape **shape) {
  total = (*shape)->corners();
  delete *shape;
}
__global__ void recurse(int n) {
  Square square;
  Pair two(&square, &square), three(&two, &square);
  total = is_even(3 * n) * fibonacci(n) * 100 + three.corners();
}
namespace nested { __global__ void count() { atomicAdd(&shared, side()); } }

int read_total() {
  int value;
  cudaMemcpyFromSymbol(&value, total, sizeof value);
  return value;
}

int main() {
  int *x, seven = 7;
  cudaMallocManaged(&x, sizeof *x);
  *x = 1;
  scale<int, 0><<<1, 1>>>(x);
  void (*chosen)(int *, int) = seven ? scale<int, 1> : scale<int, 0>;
  chosen<<<dim3(1, 1), 1, 0, 0>>>(x, 1);
  nested::count<<<2, 3>>>();
  cudaDeviceSynchronize();
  CHECK(*x == 7 && shared == 11 && side() == 2);

  call<<<1, 1>>>([=] __device__ { return seven + *x; });
  CHECK(read_total() == 14);

  map<int, squared><<<1, 1>>>(x);
  cudaDeviceSynchronize();
  CHECK(*x == 49);

  Shape **shape;
  cudaMalloc(&shape, sizeof *shape);
  make<<<1, 1>>>(shape);
  use<<<1, 1>>>(shape);
  CHECK(read_total() == 4 && Square().corners() == 4);
  recurse<<<1, 1>>>(4);
  CHECK(read_total() == 312);
  cudaFree(x);
  cudaFree(shape);
  puts("done");
}
