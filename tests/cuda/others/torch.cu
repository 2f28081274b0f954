// The types that the kernels of PyTorch's extensions use.
#include <ATen/AccumulateType.h>
#include <torch/extension.h>

static_assert(std::is_same_v<at::acc_type<at::Half, true>, float> && std::is_same_v<at::acc_type<int, true>, int64_t>);
static_assert(sizeof(torch::PackedTensorAccessor32<float, 3, torch::RestrictPtrTraits>) == 32);

template <class scalar_t> __device__ void compute(int t, float rounded_third) {
  scalar_t x = t, third = scalar_t(1) / 3;
  float sum = 0;
  x += 1, x = -x * x / x, sum += x;
  assert(x == -1 - t && sum == x && third == rounded_third && x < third && x * 0.5 == (-1 - t) / 2.0);
  assert(std::abs(x) == t + 1 && max(x, third) == third && exp(scalar_t(0)) == 1 && (x > 0 ? x : scalar_t(0)) == 0);
  assert(std::numeric_limits<scalar_t>::lowest() < -65000 && WARP_SHFL_XOR(x, 1) == -1 - (t ^ 1));
}

__global__ void test(unsigned *memory) {
  int t = threadIdx.x;
  compute<at::Half>(t % 8, 0x1.554p-2f);
  compute<c10::BFloat16>(t % 8, 0x1.56p-2f);
  __half native = at::Half(1.5f);
  assert(__half2float(static_cast<__half>(at::Half(native))) == 1.5f && at::ceil_div(65, 64) == 2);

  at::PackedTensorAccessor32<unsigned, 2> matrix = {memory, {4, 64}, {1, 4}};
  CUDA_KERNEL_LOOP(i, 256) matrix[i / 64][i % 64] = i;
  assert(memory[4 * t + blockIdx.x] == 64 * blockIdx.x + t && matrix.size(1) == 64 && matrix[0].stride(0) == 4);
  at::cuda::detail::TensorInfo<unsigned, int> info = {matrix.data(), {4, 64}, {1, 4}, 2};
  assert((at::cuda::detail::IndexToOffset<unsigned, int, -1>::get(64 + t, info) == 4 * t + 1));
  at::Half *total = (at::Half *)(memory + 512 + blockIdx.x);
  gpuAtomicAdd(total, 1), gpuAtomicAddNoReturn(total, 1);
  assert(WARP_SHFL(t, 3) == (t & 32) + 3 && WARP_SHFL_UP(t, 1) == t - (t % 32 > 0) && WARP_SHFL_DOWN(t, 1) == t + (t % 32 < 31));
  __syncthreads();
  CUDA_KERNEL_ASSERT(*total == 128);
}
