#define GROUP 64

// Should reverse each block's values, and on some GPUs it seems to.
__global__ void reverse(const int *in, int *out) {
  __shared__ int row[GROUP];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  row[me] = in[i];
  out[i] = row[GROUP - 1 - me];
}
