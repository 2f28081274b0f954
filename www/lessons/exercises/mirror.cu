// Both pictures are stored row by row, and each row has width pixels.
__global__ void mirror(const float *in, float *out, unsigned width,
                       unsigned height) {
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  // Your code goes here.
}
