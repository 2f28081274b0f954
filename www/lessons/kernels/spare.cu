__global__ void halve(float *x) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = x[i] / 2.0f;
}
