// Reverses each block's values, whatever its size.
__global__ void turn(float *data) {
  extern __shared__ float row[];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  row[me] = data[i];
  __syncthreads();
  data[i] = row[blockDim.x - 1 - me];
}
