// The five steps of a CUDA program: allocate, copy in, launch, copy out and free.
#include <stdio.h>

__global__ void add(const int *a, const int *b, int *sums, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sums[i] = a[i] + b[i];
}

int main() {
  const int count = 1000, block = 256;
  int a[count], b[count], sums[count];
  for (int i = 0; i < count; i++) a[i] = i, b[i] = i * i;

  int *device_a, *device_b, *device_sums;
  cudaMalloc(&device_a, sizeof a);
  cudaMalloc(&device_b, sizeof b);
  cudaMalloc(&device_sums, sizeof sums);

  cudaMemcpy(device_a, a, sizeof a, cudaMemcpyHostToDevice);
  cudaMemcpy(device_b, b, sizeof b, cudaMemcpyHostToDevice);

  // Try a block of 2048 threads.
  add<<<(count + block - 1) / block, block>>>(device_a, device_b, device_sums, count);
  printf("launch: %s\n", cudaGetErrorString(cudaGetLastError()));

  cudaMemcpy(sums, device_sums, sizeof sums, cudaMemcpyDeviceToHost);
  for (int i = 0; i < count; i += 333) printf("%3d + %6d = %6d\n", a[i], b[i], sums[i]);

  cudaFree(device_a);
  cudaFree(device_b);
  cudaFree(device_sums);
}
