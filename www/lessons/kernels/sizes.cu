#define GROUP 16
#define ROUNDS 200

__global__ void busy(float *data) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = data[i];
  for (unsigned turn = 0; turn < ROUNDS; turn++) {
    x = 3.7f * x * (1.0f - x);
  }
  data[i] = x;
}
