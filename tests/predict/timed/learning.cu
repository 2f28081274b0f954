// The layers of neural networks, and the matrix products behind them.
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__device__ float warp_sum(float x) {
  for (int step = 16; step > 0; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  return x;
}

__global__ void gelu(const float* in, float* out) {
  float x = in[ID];
  out[ID] = 0.5f * x * (1 + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
}

__global__ void adam(float* weights, const float* gradients, float* m, float* v, float rate) {
  float g = gradients[ID], mean = m[ID] = 0.9f * m[ID] + 0.1f * g, square = v[ID] = 0.99f * v[ID] + 0.01f * g * g;
  weights[ID] -= rate * mean / (sqrtf(square) + 1e-8f);
}

__global__ void softmax_threads(const float* in, float* out, int n) {
  const float* row = in + ID * n;
  float most = -1e30f, sum = 0;
  for (int i = 0; i < n; i++) most = fmaxf(most, row[i]);
  for (int i = 0; i < n; i++) sum += expf(row[i] - most);
  for (int i = 0; i < n; i++) out[ID * n + i] = expf(row[i] - most) / sum;
}

__global__ void layer_norm(const float* in, const float* scale, float* out, int n) {
  int row = ID / 32, lane = threadIdx.x % 32;
  float sum = 0, squares = 0;
  for (int i = lane; i < n; i += 32) sum += in[row * n + i];
  float mean = warp_sum(sum) / n;
  for (int i = lane; i < n; i += 32) squares += (in[row * n + i] - mean) * (in[row * n + i] - mean);
  float inverse = rsqrtf(warp_sum(squares) / n + 1e-5f);
  for (int i = lane; i < n; i += 32) out[row * n + i] = (in[row * n + i] - mean) * inverse * scale[i];
}

__global__ void embedding(const int* tokens, const float* table, float* out, int n) {
  out[ID] = table[tokens[ID / n] * n + ID % n];
}

__global__ void max_pool(const float* in, float* out, int w, int h) {
  int x = ID % w, y = ID / w % h, plane = ID / w / h;
  const float* at = in + (plane * 2 * h + 2 * y) * 2 * w + 2 * x;
  out[ID] = fmaxf(fmaxf(at[0], at[1]), fmaxf(at[2 * w], at[2 * w + 1]));
}

__global__ void conv_layer(const float* in, const float* weights, float* out, int channels, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, filter = blockIdx.z;
  float sum = 0;
  for (int c = 0; c < channels; c++)
    for (int j = 0; j < 3; j++)
      for (int i = 0; i < 3; i++)
        sum += in[(c * (n + 2) + y + j) * (n + 2) + x + i] * weights[(filter * channels + c) * 9 + j * 3 + i];
  out[(filter * n + y) * n + x] = fmaxf(sum, 0);
}

__global__ void im2col(const float* in, float* out, int n, int side) {
  int x = ID % n, y = ID / n % n, c = ID / (n * n);
  for (int j = 0; j < side; j++)
    for (int i = 0; i < side; i++)
      out[((c * side + j) * side + i) * n * n + y * n + x] = x + i < n && y + j < n ? in[(c * n + y + j) * n + x + i] : 0;
}

__global__ void attention_scores(const float* q, const float* k, float* out, int length, int depth) {
  int key = ID % length, query = ID / length % length, head = ID / length / length;
  float sum = 0;
  for (int d = 0; d < depth; d++) sum += q[(head * length + query) * depth + d] * k[(head * length + key) * depth + d];
  out[ID] = sum;
}

__global__ void rope(float2* x, int pairs) {
  float angle = ID / pairs % 2048 * powf(10000, -(float)(ID % pairs) / pairs), c = cosf(angle), s = sinf(angle);
  float2 v = x[ID];
  x[ID] = make_float2(v.x * c - v.y * s, v.x * s + v.y * c);
}

__global__ void bias_gradient(const float* in, float* out, int columns) { atomicAdd(out + ID % columns, in[ID]); }

__global__ void dequantize(const unsigned* in, const float* scales, float* out) {
  for (int k = 0; k < 8; k++) out[ID * 8 + k] = ((int)(in[ID] >> 4 * k & 15) - 8) * scales[ID / 16];
}

__global__ void permute(const float* in, float* out, int channels, int pixels) {
  int c = ID % channels, p = ID / channels % pixels, image = ID / channels / pixels;
  out[ID] = in[(image * channels + c) * pixels + p];
}

__global__ void matvec_warps(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[ID / 32 * n + k] * x[k];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) y[ID / 32] = sum;
}

__global__ void matmul_doubles(const double* a, const double* b, double* c, int n) {
  __shared__ double left[32][32], right[32][32];
  int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
  double sum = 0;
  for (int tile = 0; tile < n; tile += 32) {
    left[y][x] = a[row * n + tile + x];
    right[y][x] = b[(tile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

template <int WORK> __device__ void blocked(const float* a, const float* b, float* c, int n) {
  const int SIDE = 16 * WORK;
  __shared__ float left[8][SIDE], right[8][SIDE];
  int x = threadIdx.x % 16, y = threadIdx.x / 16;
  float sums[WORK][WORK] = {};
  for (int tile = 0; tile < n; tile += 8) {
    for (int i = threadIdx.x; i < 8 * SIDE; i += 256) {
      left[i % 8][i / 8] = a[(blockIdx.y * SIDE + i / 8) * n + tile + i % 8];
      right[i / SIDE][i % SIDE] = b[(tile + i / SIDE) * n + blockIdx.x * SIDE + i % SIDE];
    }
    __syncthreads();
    for (int k = 0; k < 8; k++)
      for (int j = 0; j < WORK; j++)
        for (int i = 0; i < WORK; i++) sums[j][i] += left[k][y * WORK + j] * right[k][x * WORK + i];
    __syncthreads();
  }
  for (int j = 0; j < WORK; j++)
    for (int i = 0; i < WORK; i++)
      c[(blockIdx.y * SIDE + y * WORK + j) * n + blockIdx.x * SIDE + x * WORK + i] = sums[j][i];
}
__global__ void matmul_4x4(const float* a, const float* b, float* c, int n) { blocked<4>(a, b, c, n); }
__global__ void matmul_8x8(const float* a, const float* b, float* c, int n) { blocked<8>(a, b, c, n); }

__global__ void matmul_flat(const float* a, const float* b, float* c, int n) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[ID / n * n + k] * b[k * n + ID % n];
  c[ID] = sum;
}

__global__ void small_matrices(const float* a, const float* b, float* c) {
  for (int j = 0; j < 4; j++)
    for (int i = 0; i < 4; i++) {
      float sum = 0;
      for (int k = 0; k < 4; k++) sum += a[ID * 16 + j * 4 + k] * b[ID * 16 + k * 4 + i];
      c[ID * 16 + j * 4 + i] = sum;
    }
}

__global__ void hamming(const unsigned long long* a, const unsigned long long* b, int* out, int n) {
  int least = 999;
  for (int j = 0; j < n; j++) {
    int sum = 0;
    for (int k = 0; k < 4; k++) sum += __popcll(a[ID * 4 + k] ^ b[j * 4 + k]);
    least = min(least, sum);
  }
  out[ID] = least;
}

__global__ void cross_entropy(const float* logits, float* out, int n) {
  __shared__ float sums[32];
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += __expf(logits[blockIdx.x * n + i]);
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) sum = warp_sum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = logf(sum);
}
