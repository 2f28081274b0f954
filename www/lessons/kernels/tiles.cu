// Numbers each pixel of a picture after its block.
__global__ void tiles(unsigned *pixels, unsigned width) {
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  unsigned group = blockIdx.y * gridDim.x + blockIdx.x;
  pixels[y * width + x] = group;
}
