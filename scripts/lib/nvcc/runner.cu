// Runs the launches that `job.ts` writes, on the first GPU: `runner STEM.job...`.
//
// STEM.out gets the arguments' bytes after the launch, as STEM.in has them before it. If CUDA fails, STEM.error says why.

#include <cuda_runtime.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iterator>
#include <list>
#include <map>
#include <string>
#include <vector>

static void require(cudaError_t status) {
  if (status != cudaSuccess) throw status;
}

static void *upload(const char *bytes, size_t size) {
  void *buffer;
  require(cudaMalloc(&buffer, size));
  require(cudaMemcpy(buffer, bytes, size, cudaMemcpyHostToDevice));
  return buffer;
}

static cudaTextureObject_t read_texture(std::istream &job, char *texels, size_t size) {
  std::string storage;
  int bits, channels, kind, mode, is_filtered, reads_normalized;
  size_t width, height, depth;
  cudaTextureDesc sampling = {};
  job >> storage >> bits >> channels >> kind >> width >> height >> depth >> mode >> is_filtered >>
      sampling.normalizedCoords >> reads_normalized >> sampling.borderColor[0];
  for (auto &axis : sampling.addressMode) axis = cudaTextureAddressMode(mode);
  sampling.filterMode = cudaTextureFilterMode(is_filtered);
  sampling.readMode = cudaTextureReadMode(reads_normalized);
  int third = channels > 2 ? bits : 0;
  auto format = cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, third, third, cudaChannelFormatKind(kind));

  cudaResourceDesc resource = {};
  if (storage == "linear") {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {upload(texels, size), format, size};
  } else {
    bool is_layered = storage == "layered";
    if (is_layered && depth == 0) std::swap(height, depth);
    resource.resType = cudaResourceTypeArray;
    require(cudaMalloc3DArray(&resource.res.array.array, &format, {width, height, depth}, is_layered * cudaArrayLayered));
    cudaMemcpy3DParms copy = {};
    copy.extent = {width, height ? height : 1, depth ? depth : 1};
    copy.srcPtr = {texels, width * channels * bits / 8, width, copy.extent.height};
    copy.dstArray = resource.res.array.array;
    copy.kind = cudaMemcpyHostToDevice;
    require(cudaMemcpy3D(&copy));
  }
  cudaTextureObject_t texture;
  require(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

// Some symbols hold a hash of the file's path, which `symbol` has as zeros.
static cudaKernel_t find_kernel(const std::string &cubin, std::string symbol) {
  static std::map<std::string, cudaLibrary_t> libraries;
  cudaLibrary_t &library = libraries[cubin];
  if (!library) require(cudaLibraryLoadFromFile(&library, cubin.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  if (size_t at = symbol.find("_INTERNAL_"); at != std::string::npos) {
    std::ifstream file(cubin, std::ios::binary);
    std::string bytes(std::istreambuf_iterator<char>(file), {});
    symbol.replace(at, 18, bytes.substr(bytes.find("_INTERNAL_"), 18));
  }
  cudaKernel_t kernel;
  require(cudaLibraryGetKernel(&kernel, library, symbol.c_str()));
  return kernel;
}

static void run(const std::string &stem) {
  std::ifstream job(stem + ".job"), input(stem + ".in", std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(input), {}), cubin, symbol, form;
  dim3 grid, block;
  size_t shared, size;
  job >> cubin >> symbol >> grid.x >> grid.y >> grid.z >> block.x >> block.y >> block.z >> shared;

  struct Buffer { void *device; char *host; size_t size; };
  std::list<Buffer> buffers;
  std::list<cudaTextureObject_t> textures;
  std::vector<void *> arguments;
  for (char *next = bytes.data(); job >> size >> form; next += size) {
    if (form == "value") arguments.push_back(next);
    if (form == "buffer") arguments.push_back(&buffers.emplace_back(Buffer{upload(next, size), next, size}).device);
    if (size_t offset; form == "pointed" && job >> offset) {
      void *device = buffers.emplace_back(Buffer{upload(next, size), next, size}).device;
      memcpy((char *)arguments.back() + offset, &device, sizeof device);
    }
    if (form == "texture") arguments.push_back(&textures.emplace_back(read_texture(job, next, size)));
  }
  require(cudaLaunchKernel((const void *)find_kernel(cubin, symbol), grid, block, arguments.data(), shared, nullptr));
  require(cudaDeviceSynchronize());
  for (Buffer &buffer : buffers) require(cudaMemcpy(buffer.host, buffer.device, buffer.size, cudaMemcpyDeviceToHost));
  std::ofstream(stem + ".out", std::ios::binary) << bytes;
}

int main(int count, char **words) {
  for (int index = 1; index < count; index++) {
    std::string path = words[index], stem = path.substr(0, path.rfind('.'));
    try {
      run(stem);
    } catch (cudaError_t status) {
      std::ofstream(stem + ".error") << cudaGetErrorString(status) << std::endl;
      // An error can spoil the context, so a new process takes the rest.
      words[index] = words[0];
      return execv(words[0], words + index);
    }
  }
}
