#define GROUP 8

__global__ void turn(int *data) {
  __shared__ int row[GROUP];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  row[me] = data[i];
  // Wait for the others, then read your neighbour's value.
  data[i] = row[me];
}
