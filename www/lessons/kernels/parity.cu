// One step of Collatz's game.
__global__ void collatz(unsigned *x) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned value = x[i];
  if (value % 2 == 0) {
    value = value / 2;
  } else {
    value = 3 * value + 1;
  }
  x[i] = value;
}
