#define GROUP 32

// Subtracts the first value of each block from all of its values.
__global__ void centre(int *data, unsigned n) {
  __shared__ int row[GROUP];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  row[me] = data[i];
  __syncthreads();
  data[i] = row[me] - row[0];
}
