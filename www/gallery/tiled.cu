// c = a × b. Each block keeps a tile of a and one of b.
template <typename T, int TILE>
__global__ void __launch_bounds__(TILE * TILE)
multiply(const T *a, const T *b, T *c, int n) {
  __shared__ T left[TILE][TILE], right[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * TILE + y;
  const int column = blockIdx.x * TILE + x;

  T sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// Each launch in the host's code gives a kernel to choose.
void in_floats(float *a, float *b, float *c, int n) {
  dim3 grid(n / 16, n / 16), block(16, 16);
  multiply<float, 16><<<grid, block>>>(a, b, c, n);
}

void in_doubles(double *a, double *b, double *c, int n) {
  dim3 grid(n / 32, n / 32), block(32, 32);
  multiply<double, 32><<<grid, block>>>(a, b, c, n);
}
