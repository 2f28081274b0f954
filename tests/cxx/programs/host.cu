#include <iostream>
#include <vector>
#include <torch/extension.h>
using namespace std;
using torch::Tensor;
static std::vector<std::pair<int, float>> cache{{1, 2.0f}};
template <class T> class Buffer : public std::enable_shared_from_this<Buffer<T>> {
  T *data;
  int (Buffer::*member)() const;
public:
  virtual ~Buffer() noexcept { delete[] data; }
  void *operator new(size_t bytes);
};
static_assert(std::is_pod<Tensor>::value, "");
__global__ void k(float *out) { out[threadIdx.x] = 1; }
Tensor forward(const Tensor &input) try {
  TORCH_CHECK(input.is_cuda(), "not on the device");
  for (auto &&[key, value] : cache) cout << key << R"(a "raw" \ string)" << L'x' << endl;
  k<<<1, 32>>>(input.data_ptr<float>());
  return input;
} catch (...) { throw; }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &forward); }
__global__ void after() {}
