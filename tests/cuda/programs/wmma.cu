// A product on tensor cores, against the sum that defines it. The numbers are small enough to be exact.
#include <cassert>
#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda;

__device__ int left(int row, int k) { return (row * 3 + k * 5) % 7 - 3; }
__device__ int right(int k, int column) { return (k * 2 + column * 7) % 11 - 5; }

template <class T> __device__ void multiply(T *a, T *b, float *c) {
  for (int i = threadIdx.x; i < 256; i += 64) a[i] = left(i / 16, i % 16), b[i] = right(i % 16, i / 16);
  __syncthreads();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, T, wmma::row_major> rows;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, T, wmma::col_major> columns;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 1.0f);
  wmma::load_matrix_sync(rows, a, 16);
  wmma::load_matrix_sync(columns, b, 16);
  wmma::mma_sync(sums, rows, columns, sums);
  for (int i = 0; i < sums.num_elements; i++) sums.x[i] *= 2;
  wmma::store_matrix_sync(c, sums, 16, wmma::mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x % 32; i < 256; i += 32) {
    int sum = 1;
    for (int k = 0; k < 16; k++) sum += left(i / 16, k) * right(k, i % 16);
    assert(c[i] == 2 * sum);
  }
}

__global__ void test(unsigned *memory) {
  __shared__ __align__(32) unsigned short a[256], b[256];
  float *c = (float *)memory + 256 * (blockIdx.x * 2 + threadIdx.x / 32);
  if (blockIdx.x == 0) multiply((half *)a, (half *)b, c);
  else multiply((__nv_bfloat16 *)a, (__nv_bfloat16 *)b, c);
}
