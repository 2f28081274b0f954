// More everyday kernels. They were written after translation had been tuned for those of `everyday.cu`.

#include <cuda_fp16.h>
#include <stdint.h>

__global__ void adam(float *weights, const float *slopes, float2 *moments, float rate, int step, size_t n) {
  size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  if (i >= n) return;
  float mean = 0.9f * moments[i].x + 0.1f * slopes[i], square = 0.999f * moments[i].y + 0.001f * slopes[i] * slopes[i];
  moments[i] = make_float2(mean, square);
  weights[i] -= rate * mean / (1 - powf(0.9f, step)) / (sqrtf(square / (1 - powf(0.999f, step))) + 1e-8f);
}

__global__ void embed(const __half *table, const int *tokens, __half *out, int columns) {
  for (int i = threadIdx.x; i < columns; i += blockDim.x)
    out[(size_t)blockIdx.x * columns + i] = __hadd(table[(size_t)tokens[blockIdx.x] * columns + i], table[i]);
}

__global__ void arg_max(const float *in, int *out, int columns) {
  __shared__ float values[256];
  __shared__ int places[256];
  int id = threadIdx.x;
  values[id] = -1;
  for (int i = id; i < columns; i += blockDim.x)
    if (in[blockIdx.x * columns + i] > values[id]) values[id] = in[blockIdx.x * columns + i], places[id] = i;
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step >>= 1) {
    if (id < step && values[id + step] > values[id]) values[id] = values[id + step], places[id] = places[id + step];
    __syncthreads();
  }
  if (id == 0) out[blockIdx.x] = places[0];
}

__global__ void rotary(const float2 *in, float2 *out, int pairs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sine, cosine;
  sincosf(i / pairs % 64 * expf(-9.21f * (i % pairs) / pairs), &sine, &cosine);
  out[i] = make_float2(in[i].x * cosine - in[i].y * sine, in[i].x * sine + in[i].y * cosine);
}

struct Atom {
  float x, y, z;
  int kind;
};

__global__ void forces(const Atom *atoms, float3 *out, int n, int neighbours) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Atom own = atoms[i];
  float3 sum = {0, 0, 0};
  for (int j = 1; j <= neighbours; j++) {
    Atom other = atoms[(i + j) % n];
    float x = own.x - other.x, y = own.y - other.y, z = own.z - other.z, square = x * x + y * y + z * z + 1;
    if (square > 1.5f) continue;
    float sixth = 1 / (square * square * square), force = sixth * (sixth - 0.5f) / square;
    sum.x += force * x, sum.y += force * y, sum.z += force * z;
  }
  out[i] = sum;
}

__global__ void cluster_sums(const float2 *points, const int *labels, float *sums, int *counts) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&sums[2 * labels[i]], points[i].x);
  atomicAdd(&sums[2 * labels[i] + 1], points[i].y);
  atomicAdd(&counts[labels[i]], 1);
}

__global__ void power_mod(const unsigned *bases, unsigned *out, unsigned exponent) {
  const uint64_t prime = 1000000007;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  uint64_t base = bases[i], power = 1;
  for (; exponent; exponent >>= 1, base = base * base % prime)
    if (exponent & 1) power = power * base % prime;
  out[i] = power;
}

__global__ void to_grey(const uchar4 *in, unsigned char *out, int rows, int columns) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= columns || y >= rows) return;
  uchar4 pixel = in[y * columns + x];
  out[y * columns + x] = 0.299 * pixel.x + 0.587 * pixel.y + 0.114 * pixel.z;
}
