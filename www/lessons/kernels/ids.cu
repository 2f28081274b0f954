__global__ void ids(unsigned *places, unsigned *groups) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  places[i] = threadIdx.x;
  groups[i] = blockIdx.x;
}
