#define SIDE 32

// Each block sums the rows of one square of SIDE by SIDE values.
__global__ void row_sums(const int *in, int *out) {
  __shared__ int square[SIDE][SIDE];
  unsigned me = threadIdx.x;
  unsigned first = blockIdx.x * SIDE;
  for (unsigned row = 0; row < SIDE; row++) {
    square[row][me] = in[(first + row) * SIDE + me];
  }
  __syncthreads();
  int sum = 0;
  for (unsigned column = 0; column < SIDE; column++) {
    sum += square[me][column];
  }
  out[first + me] = sum;
}
