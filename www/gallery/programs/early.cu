// A launch returns before its kernel has run. So this may print 5 or 25. Check it, and then mend it.
#include <stdio.h>

__global__ void square(int *numbers) { numbers[threadIdx.x] *= numbers[threadIdx.x]; }

int main() {
  const int count = 32;
  int *numbers;
  cudaMallocManaged(&numbers, count * sizeof(int));
  for (int i = 0; i < count; i++) numbers[i] = i;

  square<<<1, count>>>(numbers);

  printf("5 squared is %d.\n", numbers[5]);
  cudaFree(numbers);
}
