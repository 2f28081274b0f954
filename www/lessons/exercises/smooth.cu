// Adds to each of the first n values its neighbours, where it has them.
__global__ void smoothen(int *data, int *out, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    if (i > 0) {
      data[i] += data[i - 1];
    }
    if (i + 1 < n) {
      data[i] += data[i + 1];
    }
    out[i] = data[i];
  }
}
