__global__ void negate(float *x) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = -x[i];
}
