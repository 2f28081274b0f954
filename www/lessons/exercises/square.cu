__global__ void square(int *x) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // Replace element i of x with its square.
}
