// Parallel patterns: reductions, scans, graphs, sparse and irregular work.
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void add_huge(const float* a, const float* b, float* c) { c[ID] = a[ID] + b[ID]; }

__global__ void scale_few_blocks(float* x, int n) {
  for (int i = ID; i < n; i += gridDim.x * blockDim.x) x[i] *= 1.0001f;
}

__global__ void sum_one_thread(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += in[i];
  *out = sum;
}

__global__ void sum_atomic(const float* in, float* out) { atomicAdd(out, in[ID]); }

__global__ void sum_shuffles(const float* in, float* out) {
  float sum = in[ID];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

__global__ void sum_strided_banks(const float* in, float* out) {
  __shared__ float sums[512];
  sums[threadIdx.x] = in[ID];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    unsigned at = 2 * step * threadIdx.x;
    if (at < blockDim.x) sums[at] += sums[at + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

__global__ void scan_tree(const int* in, int* out) {
  __shared__ int sums[512];
  int t = threadIdx.x;
  sums[2 * t] = in[2 * ID];
  sums[2 * t + 1] = in[2 * ID + 1];
  for (int step = 1; step < 512; step *= 2) {
    __syncthreads();
    int at = (t + 1) * 2 * step - 1;
    if (at < 512) sums[at] += sums[at - step];
  }
  for (int step = 128; step > 0; step /= 2) {
    __syncthreads();
    int at = (t + 1) * 2 * step - 1;
    if (at + step < 512) sums[at + step] += sums[at];
  }
  __syncthreads();
  out[2 * ID] = sums[2 * t];
  out[2 * ID + 1] = sums[2 * t + 1];
}

__global__ void compact(const float* in, float* out, unsigned* count, int mask) {
  if (in[ID] > 0.75f) out[atomicAdd(count, 1) & mask] = in[ID];
}

__global__ void transpose_padded(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void column_major_add(const float* a, const float* b, float* c, int n) {
  int i = ID * n + blockIdx.y * blockDim.y + threadIdx.y;
  c[i] = a[i] + b[i];
}

__global__ void spmv_rows(const int* lengths, const int* columns, const float* values, const float* x, float* y) {
  float sum = 0;
  for (int k = ID * 32; k < ID * 32 + lengths[ID]; k++) sum += values[k] * x[columns[k]];
  y[ID] = sum;
}

__global__ void bfs_level(const int* levels, const int* edges, int* next, int level) {
  if (levels[ID] != level) return;
  for (int k = 0; k < 8; k++) {
    int other = edges[ID * 8 + k];
    if (levels[other] > level) next[other] = level + 1;
  }
}

__global__ void page_push(const int* edges, const float* ranks, float* next) {
  for (int k = 0; k < 4; k++) atomicAdd(next + edges[k * gridDim.x * blockDim.x + ID], 0.25f * ranks[ID]);
}

__global__ void random_walk(const int* edges, int* out, int steps) {
  int at = ID;
  for (int i = 0; i < steps; i++) at = edges[at * 4 + (i + threadIdx.x) % 4];
  out[ID] = at;
}

__global__ void hash_probe(const unsigned* keys, const unsigned* table, int* out, unsigned mask) {
  unsigned at = keys[ID] * 2654435761u >> 4 & mask;
  while (table[at] > 1) at = (at + 1) & mask;
  out[ID] = at;
}

__global__ void bitonic_step(const unsigned* in, unsigned* out, unsigned step, unsigned size) {
  unsigned own = in[ID], other = in[ID ^ step];
  out[ID] = ((ID & size) == 0) == ((ID & step) == 0) ? min(own, other) : max(own, other);
}

__global__ void bit_reverse(const float2* in, float2* out, int bits) { out[__brev(ID) >> (32 - bits)] = in[ID]; }

__global__ void edit_distance(const unsigned char* a, const unsigned char* b, int* out, int n) {
  int row[65], count = gridDim.x * blockDim.x;
  for (int j = 0; j <= n; j++) row[j] = j;
  for (int i = 1; i <= n; i++) {
    int diagonal = row[0]++, letter = a[(i - 1) * count + ID];
    for (int j = 1; j <= n; j++) {
      int best = min(min(row[j], row[j - 1]) + 1, diagonal + (letter != b[j - 1]));
      diagonal = row[j];
      row[j] = best;
    }
  }
  out[ID] = row[n];
}

__global__ void pair_histogram(const float2* points, unsigned* bins, int n) {
  __shared__ unsigned own[128];
  own[threadIdx.x] = 0;
  __syncthreads();
  float2 p = points[ID];
  for (int j = ID + 1; j < n; j++) atomicAdd(own + (int)(90 * hypotf(p.x - points[j].x, p.y - points[j].y)), 1);
  __syncthreads();
  atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
}

__global__ void gcd(const unsigned* a, const unsigned* b, unsigned* out) {
  unsigned x = a[ID], y = b[ID];
  while (y != 0) { unsigned rest = x % y; x = y; y = rest; }
  out[ID] = x;
}

__global__ void modular_power(const unsigned* in, unsigned* out, unsigned power, unsigned long long modulus) {
  unsigned long long base = in[ID], result = 1;
  for (; power > 0; power >>= 1, base = base * base % modulus)
    if (power & 1) result = result * base % modulus;
  out[ID] = result;
}

__global__ void branchy(const int* kinds, float* values, int n) {
  float x = values[ID];
  switch (kinds[ID]) {
    case 0: for (int i = 0; i < n; i++) x = x * 0.5f + 0.1f; break;
    case 1: for (int i = 0; i < n; i++) x = __sinf(x); break;
    case 2: for (int i = 0; i < n; i++) x = fabsf(x - 0.3f) * 0.9f; break;
    default: for (int i = 0; i < n; i++) x = 1 / (x * x + 1);
  }
  values[ID] = x;
}
