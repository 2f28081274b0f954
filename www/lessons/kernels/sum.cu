#define GROUP 16

__global__ void sum(const int *in, int *total) {
  __shared__ int partial[GROUP];
  unsigned me = threadIdx.x;
  partial[me] = in[me];
  __syncthreads();

  for (unsigned busy = GROUP / 2; busy > 0; busy /= 2) {
    if (me < busy) {
      partial[me] += partial[me + busy];
    }
    __syncthreads();
  }
  if (me == 0) {
    total[0] = partial[0];
  }
}
