#define ROW 100

__global__ void seats(unsigned *tickets) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // ROW times the number of the block, plus the place in it.
  tickets[i] = i;
}
