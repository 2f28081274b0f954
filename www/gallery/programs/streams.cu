// Each stream copies its part in, works on it and copies it out, so one can copy while another computes. See the timeline.
#include <stdio.h>

const int parts = 4, length = 1 << 14;

// Replaces each number with the steps that Collatz's rule takes to bring it to 1.
__global__ void count_steps(unsigned *numbers) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned steps = 0;
  for (unsigned n = numbers[i]; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  numbers[i] = steps;
}

int main() {
  const size_t bytes = length * sizeof(unsigned);
  unsigned *host, *device;
  // A copy runs beside other work only if the host's memory is pinned.
  cudaMallocHost(&host, parts * bytes);
  cudaMalloc(&device, parts * bytes);
  for (int i = 0; i < parts * length; i++) host[i] = i + 1;

  cudaStream_t streams[parts];
  for (int part = 0; part < parts; part++) {
    int first = part * length;
    cudaStreamCreate(&streams[part]);
    cudaMemcpyAsync(device + first, host + first, bytes, cudaMemcpyHostToDevice, streams[part]);
    count_steps<<<length / 256, 256, 0, streams[part]>>>(device + first);
    cudaMemcpyAsync(host + first, device + first, bytes, cudaMemcpyDeviceToHost, streams[part]);
  }

  for (int part = 0; part < parts; part++) {
    cudaStreamSynchronize(streams[part]);
    cudaStreamDestroy(streams[part]);
    int slowest = part * length;
    for (int i = slowest; i < (part + 1) * length; i++)
      if (host[i] > host[slowest]) slowest = i;
    printf("stream %d: %5d takes %u steps\n", part, slowest + 1, host[slowest]);
  }
  cudaFree(device);
  cudaFreeHost(host);
}
