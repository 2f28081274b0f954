#define GROUP 64
#define ROOM 8192 // Enough for any block, to be on the safe side.

// Replaces each value with its difference from the next in its block.
__global__ void differences(float *data) {
  __shared__ float row[ROOM];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned me = threadIdx.x;
  row[me] = data[i];
  __syncthreads();
  data[i] = row[(me + 1) % GROUP] - row[me];
}
