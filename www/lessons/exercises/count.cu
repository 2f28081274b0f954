// Counts the odd numbers among the first n.
__global__ void count_odd(const unsigned *in, unsigned *count,
                          unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && in[i] % 2 == 1) {
    count[0] += 1;
  }
}
