// y = a * x + y, for the first n elements.
__global__ void saxpy(const float *x, float *y, float a, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // Your code goes here.
}
