// Microbenchmarks: each loads one part of the GPU. `TYPE`, `FORMULA` and `STRIDE` come from -D.
#ifndef TYPE
#define TYPE float
#endif
#ifndef FORMULA
#define FORMULA x * y + y
#endif
#ifndef STRIDE
#define STRIDE 1
#endif
#define ID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void empty(float* out, int n) { if (n < 0) out[0] = 1; }
__global__ void copy(const TYPE* in, TYPE* out) { out[ID] = in[ID]; }
__global__ void read(const float* in, float* out) { if (in[(size_t)ID * STRIDE] < -1) out[0] = 1; }
__global__ void write(float* out) { out[(size_t)ID * STRIDE] = 1; }
__global__ void gather(const int* index, const float* table, float* out) { out[ID] = table[index[ID]]; }
__global__ void scatter(const int* index, float* table) { table[index[ID]] = ID; }

// Every block reads the same `words`, from a place of its own.
__global__ void reread(const float* in, float* out, int words, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += in[(ID * STRIDE + i * 33792) & (words - 1)];
  out[ID] = sum;
}

__global__ void chase(const int* next, int* out, int mask, int n) {
  int at = blockIdx.x * 7919;
  for (int i = 0; i < n; i++) at = (next[at & mask] + i * 97) & mask;
  out[ID] = at;
}

#ifdef ARITHMETIC
__global__ void arithmetic(const TYPE* in, TYPE* out, int n) {
  TYPE y = in[threadIdx.x], values[4];
  for (int j = 0; j < 4; j++) values[j] = in[threadIdx.x + j + 1];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < ARITHMETIC; j++) { TYPE x = values[j]; values[j] = FORMULA; }
  out[ID] = values[0] + values[1] + values[2] + values[3];
}
#endif

#ifdef SHARED
__global__ void shared_reads(float* out, int n) {
  __shared__ TYPE tile[1536];
  for (int i = threadIdx.x; i < 1536; i += blockDim.x) tile[i] = TYPE();
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < n; i++) {
    int t = threadIdx.x % 32, first = (SHARED) + (i & 1) * 32;
    // Without a write, the compiler would read the tile only once.
    if (sum < 0) tile[i] = TYPE();
    for (int j = 0; j < 8; j++) { TYPE x = tile[first + j * 64]; sum += FORMULA; }
  }
  out[ID] = sum;
}
#endif

#ifdef ATOMIC
__global__ void global_atomics(const int* index, TYPE* bins) { atomicAdd(bins + (ATOMIC), (TYPE)(index[ID] & 3)); }

__global__ void shared_atomics(const int* index, TYPE* out, int n) {
  __shared__ TYPE bins[1024];
  bins[threadIdx.x] = 0;
  __syncthreads();
  int bin = ATOMIC;
  for (int i = 0; i < n; i++) atomicAdd(bins + ((bin + i) & 1023), (TYPE)(threadIdx.x & 3));
  __syncthreads();
  out[ID] = bins[threadIdx.x];
}
#endif

__global__ void barriers(float* out, int n) {
  __shared__ float tile[1024];
  float x = threadIdx.x;
  for (int i = 0; i < n; i++) {
    tile[threadIdx.x] = x;
    __syncthreads();
    x += tile[threadIdx.x ^ 1];
    __syncthreads();
  }
  out[ID] = x;
}

__constant__ float table[1024];
__global__ void constants(float* out, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += table[(i + threadIdx.x % STRIDE) & 255];
  out[ID] = sum;
}

__global__ void private_array(const int* index, float* out, int n) {
  float values[64];
  for (int i = 0; i < 64; i++) values[i] = i;
  int first = index[ID] % STRIDE;
  for (int i = 0; i < n; i++) values[(first + i) & 63] += i;
  out[ID] = values[first];
}
