// The mean of these marks is 70, but the program does not say so. Check it to find out why.
#include <stdio.h>

__global__ void add_up(const int *marks, int *total) { atomicAdd(total, marks[threadIdx.x]); }

int main() {
  const int count = 8;
  int marks[count] = {62, 85, 71, 48, 90, 66, 79, 59}, total;

  int *device_marks, *device_total;
  cudaMalloc(&device_marks, sizeof marks);
  cudaMalloc(&device_total, sizeof total);
  cudaMemcpy(device_marks, marks, count, cudaMemcpyHostToDevice);
  cudaMemset(device_total, 0, sizeof total);

  add_up<<<1, count>>>(device_marks, device_total);

  cudaMemcpy(&total, device_total, sizeof total, cudaMemcpyDeviceToHost);
  printf("The mean is %d.\n", total / count);
  cudaFree(device_marks);
  cudaFree(device_total);
}
