// Blocks cannot wait for each other, so a sum takes several launches. Each leaves one value for every block.
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

const int block = 128;

__global__ void sum_blocks(const int *values, int *sums, int count) {
  __shared__ int partial[block];
  int i = blockIdx.x * block + threadIdx.x;
  partial[threadIdx.x] = i < count ? values[i] : 0;
  for (int distance = block / 2; distance > 0; distance /= 2) {
    __syncthreads();
    if (threadIdx.x < distance) partial[threadIdx.x] += partial[threadIdx.x + distance];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

int main() {
  std::mt19937 engine(1);
  std::uniform_int_distribution<int> die(1, 6);
  std::vector<int> throws(20000);
  for (int &value : throws) value = die(engine);

  int *values, *sums;
  size_t bytes = throws.size() * sizeof(int);
  cudaMalloc(&values, bytes);
  cudaMalloc(&sums, bytes);
  cudaMemcpy(values, throws.data(), bytes, cudaMemcpyHostToDevice);

  for (int count = throws.size(); count > 1;) {
    int blocks = (count + block - 1) / block;
    sum_blocks<<<blocks, block>>>(values, sums, count);
    std::cout << count << " values become " << blocks << '\n';
    std::swap(values, sums);
    count = blocks;
  }

  int total;
  cudaMemcpy(&total, values, sizeof total, cudaMemcpyDeviceToHost);
  std::cout << "GPU: " << total << "\nCPU: " << std::accumulate(throws.begin(), throws.end(), 0) << '\n';
  cudaFree(values);
  cudaFree(sums);
}
