// A moving average, for any block and radius.
__global__ void smooth(const float *in, float *out,
                       int count, int radius) {
  // The launch gives it blockDim.x + 2 * radius floats.
  extern __shared__ float window[];
  const int first = blockIdx.x * blockDim.x;
  const int width = blockDim.x + 2 * radius;
  for (int i = threadIdx.x; i < width; i += blockDim.x) {
    int at = first + i - radius;
    window[i] = in[min(max(at, 0), count - 1)];
  }
  __syncthreads();

  float sum = 0;
  for (int i = 0; i <= 2 * radius; i++)
    sum += window[threadIdx.x + i];
  if (first + threadIdx.x < count)
    out[first + threadIdx.x] = sum / (2 * radius + 1);
}
