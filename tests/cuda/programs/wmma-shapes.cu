// The other shapes and types of `wmma`, against the sum that defines a product.
#include <cassert>
#include <mma.h>

using namespace nvcuda;

__device__ int left(int row, int k) { return (row * 3 + k * 5) % 7 - 3; }
__device__ int right(int k, int column) { return (k * 2 + column * 7) % 11 - 5; }

template <int M, int N, int K, class Use, class Sum, class T> __device__ void multiply(T *a, T *b, Sum *c) {
  for (int i = threadIdx.x; i < M * K; i += 64) a[i / K * 16 + i % K] = left(i / K, i % K);
  for (int i = threadIdx.x; i < K * N; i += 64) b[i / N * 32 + i % N] = right(i / N, i % N);
  __syncthreads();
  wmma::fragment<wmma::matrix_a, M, N, K, Use, wmma::row_major> rows;
  wmma::fragment<wmma::matrix_b, M, N, K, Use, wmma::row_major> columns;
  wmma::fragment<wmma::accumulator, M, N, K, Sum> sums;
  wmma::fill_fragment(sums, 1);
  wmma::load_matrix_sync(rows, a, 16);
  wmma::load_matrix_sync(columns, b, 32);
  wmma::mma_sync(sums, rows, columns, sums);
  wmma::store_matrix_sync(c + threadIdx.x / 32 * 256, sums, M, wmma::mem_col_major);
  __syncthreads();
  for (int i = threadIdx.x; i < M * N; i += 64) {
    int sum = 1;
    for (int k = 0; k < K; k++) sum += left(i % M, k) * right(k, i / M);
    assert((int)c[i] == sum);
  }
  __syncthreads();
}

__global__ void test(unsigned *) {
  __shared__ __align__(32) double a[128], b[128], c[320];
  if (blockIdx.x == 0) {
    multiply<32, 8, 16, half>((half *)a, (half *)b, (float *)c);
    multiply<8, 32, 16, half>((half *)a, (half *)b, (half *)c);
  } else {
    multiply<16, 16, 8, wmma::precision::tf32>((float *)a, (float *)b, (float *)c);
    multiply<16, 16, 16, signed char>((signed char *)a, (signed char *)b, (int *)c);
    multiply<8, 8, 4, double>(a, b, c);
  }
  assert(wmma::__float_to_tf32(0x1.002p0f) == 0x1.004p0f);
}
