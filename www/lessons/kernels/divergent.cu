__global__ void repeat(int *data) {
  __shared__ int first[32];
  unsigned me = threadIdx.x;
  if (me < 32) {
    first[me] = data[me];
    __syncthreads();
  }
  data[me] = first[me % 32];
}
