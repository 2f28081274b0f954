#define GROUP 64
#define WIDTH 16

// out[i] is the sum of the WIDTH values from in[i] on. The input has
// WIDTH more elements than there are threads.
__global__ void window(const int *in, int *out) {
  __shared__ int tile[GROUP + WIDTH];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  int sum = 0;
  for (unsigned k = 0; k < WIDTH; k++) {
    sum += in[i + k];
  }
  out[i] = sum;
}
