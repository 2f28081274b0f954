// Tuples, function objects and complex numbers, from Thrust and from `cuda::std`.
#include <cassert>
#include <cuda/std/complex>
#include <cuda/std/utility>
#include <thrust/complex.h>
#include <thrust/functional.h>
#include <thrust/pair.h>
#include <thrust/tuple.h>

__device__ thrust::tuple<int, float, char> three(int t) { return thrust::make_tuple(t, 0.5, 'c'); }
template <size_t... I> __device__ int sum_of(cuda::std::index_sequence<I...> all) { return all.size() * (I + ...); }

template <class Complex> __device__ void compute(float t) {
  auto is_near = [](Complex a, Complex b) { return abs(a - b) < 2e-3f; };
  Complex z(3, t), w = z * Complex(0, 1) + 1.0f;
  assert(w == Complex(1 - t, 3) && -z != z && norm(z) == 9 + t * t && conj(z).imag() == -t);
  w /= z, w *= z, w -= 2.0f * z, w += z / 0.5f;
  assert(is_near(w, Complex(1 - t, 3)) && is_near(sqrt(Complex(-5, -12)), Complex(2, -3)));
  assert(is_near(exp(log(z)), z) && is_near(pow(z, 2.0f), z * z) && is_near(exp(Complex(0, arg(z))) * abs(z), z));
  assert(is_near(sin(Complex(1, 2)), Complex(3.16578f, 1.95960f)) && is_near(cos(Complex(1, 2)), Complex(2.03272f, -3.05190f)));
}

__global__ void test(unsigned *) {
  int t = threadIdx.x, first;
  float second;
  char third;
  thrust::tie(first, second, third) = three(t);
  assert(first == t && second == 0.5f && third == 'c' && thrust::get<1>(three(t)) == 0.5f);
  assert(thrust::get<1>(thrust::make_pair(1, t)) == t && sum_of(cuda::std::make_index_sequence<4>()) == 24);
  assert(thrust::plus<int>()(t, 2) == t + 2 && thrust::maximum<int>()(t, 70) == 70 && thrust::less<>()(t, 64));
  compute<thrust::complex<float>>(t % 4);
  compute<cuda::std::complex<float>>(t % 4);
  cuda::std::complex<float> z = cuda::std::polar(2.0f, 0.0f);
  assert(fabsf(real(z) - 2) < 2e-3f && fabsf(imag(z)) < 2e-3f);
}
