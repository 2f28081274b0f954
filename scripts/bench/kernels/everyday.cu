// Kernels of the sort that courses and applications have, written with no thought for translation.

#include <cuda_fp16.h>
#include <stdint.h>

__device__ float warp_sum(float x) {
  for (int step = warpSize / 2; step > 0; step >>= 1) x += __shfl_xor_sync(0xffffffff, x, step);
  return x;
}

__device__ float block_sum(float x) {
  __shared__ float sums[32];
  x = warp_sum(x);
  __syncthreads();
  if (threadIdx.x % warpSize == 0) sums[threadIdx.x / warpSize] = x;
  __syncthreads();
  return warp_sum(threadIdx.x % warpSize < blockDim.x / warpSize ? sums[threadIdx.x % warpSize] : 0);
}

__global__ void layer_norm(const __half *in, const float *gain, __half *out, int64_t columns) {
  in += blockIdx.x * columns, out += blockIdx.x * columns;
  float sum = 0, squares = 0;
  for (int64_t i = threadIdx.x; i < columns; i += blockDim.x) {
    float x = __half2float(in[i]);
    sum += x, squares += x * x;
  }
  float mean = block_sum(sum) / columns, scale = rsqrtf(block_sum(squares) / columns - mean * mean + 1e-5f);
  for (int64_t i = threadIdx.x; i < columns; i += blockDim.x)
    out[i] = __float2half(4 + (__half2float(in[i]) - mean) * scale * gain[i]);
}

__global__ void gelu(const __half *__restrict__ in, __half *__restrict__ out, size_t n) {
  for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += (size_t)gridDim.x * blockDim.x) {
    float x = in[i];
    out[i] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
  }
}

__global__ void permute(const float *in, float *out, const size_t *shape, int dimensions, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    size_t rest = i, from = 0;
    for (int d = dimensions - 1; d >= 0; d--) {
      from += rest % shape[d] * shape[dimensions + d];
      rest /= shape[d];
    }
    out[i] = in[from];
  }
}

__global__ void max_pool(const float *in, float *out, int64_t n, int64_t height, int64_t width) {
  for (int64_t i = blockIdx.x * (int64_t)blockDim.x + threadIdx.x; i < n; i += (int64_t)blockDim.x * gridDim.x) {
    int64_t x = i % (width / 2), y = i / (width / 2) % (height / 2), plane = i / (width / 2) / (height / 2);
    const float *corner = in + (plane * height + 2 * y) * width + 2 * x;
    out[i] = fmaxf(fmaxf(corner[0], corner[1]), fmaxf(corner[width], corner[width + 1]));
  }
}

__global__ void scatter_add(const float *values, const int *targets, float *sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&sums[targets[i]], values[i]);
}

__global__ void total(const float4 *in, float *sum, int n) {
  float mine = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    mine += in[i].x + in[i].y + in[i].z + in[i].w;
  mine = block_sum(mine);
  if (threadIdx.x == 0) atomicAdd(sum, mine);
}

__global__ void compact(const float *in, float *out, float least) {
  __shared__ int starts[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  bool keeps = in[i] > least;
  unsigned votes = __ballot_sync(0xffffffff, keeps);
  if (lane == 0) starts[warp] = __popc(votes);
  __syncthreads();
  if (warp == 0) {
    int own = lane < blockDim.x / 32 ? starts[lane] : 0, sum = own;
    for (int step = 1; step < 32; step *= 2) {
      int before = __shfl_up_sync(0xffffffff, sum, step);
      if (lane >= step) sum += before;
    }
    starts[lane] = sum - own;
  }
  __syncthreads();
  if (keeps) out[blockIdx.x * blockDim.x + starts[warp] + __popc(votes & ((1u << lane) - 1))] = in[i];
}

__global__ void yuv_to_rgb(const uint8_t *luma, const uchar2 *chroma, uchar3 *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  uchar2 pair = chroma[y / 2 * (width / 2) + x / 2];
  float l = luma[y * width + x], u = pair.x - 128, v = pair.y - 128;
  auto byte = [](float value) { return (uint8_t)fminf(fmaxf(value, 0), 255); };
  out[y * width + x] = make_uchar3(byte(l + 1.402f * v), byte(l - 0.344f * u - 0.714f * v), byte(l + 1.772f * u));
}

// Its constants have no `f`, as is common.
__global__ void jacobi(const float *in, float *out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * side + x;
  if (x > 0 && y > 0 && x < side - 1 && y < side - 1)
    out[i] = 0.2 * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

__global__ void daxpy(const double *x, const double *y, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2.5 * x[i] + y[i];
}

__global__ void haversine(const float2 *places, float *out, float2 from) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = sinf((places[i].x - from.x) / 2), b = sinf((places[i].y - from.y) / 2);
  float h = a * a + cosf(from.x) * cosf(places[i].x) * b * b;
  out[i] = 2 * atan2f(sqrtf(h), sqrtf(1 - h)) + log1pf(h);
}

__global__ void convolution_layer(const float *in, const float *weights, float *out, int channels, int side, int size) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, filter = blockIdx.z;
  float sum = 0;
  for (int c = 0; c < channels; c++)
    for (int j = 0; j < size; j++)
      for (int i = 0; i < size; i++) {
        int u = x + i - size / 2, v = y + j - size / 2;
        if (u >= 0 && u < side && v >= 0 && v < side)
          sum += in[(c * side + v) * side + u] * weights[((filter * channels + c) * size + j) * size + i];
      }
  out[(filter * side + y) * side + x] = fmaxf(sum, 0);
}
