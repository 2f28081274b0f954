__global__ void add(const int *a, const int *b, int *out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = a[i] + b[i];
  out[i] = sum;
}
