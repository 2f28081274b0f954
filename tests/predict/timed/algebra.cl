// Linear algebra, reductions, scans and sorts.
kernel void saxpy(global const float* x, global float* y, float a, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

kernel void triad_chunks(global const float* a, global const float* b, global float* c, int chunk) {
  int first = get_global_id(0) * chunk;
  for (int i = first; i < first + chunk; i++) c[i] = a[i] + 3.0f * b[i];
}

kernel void matmul_naive(global const float* a, global const float* b, global float* c, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

kernel void matmul_swapped(global const float* a, global const float* b, global float* c, int n) {
  int row = get_global_id(0), column = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

kernel void matmul_tiled(global const float* a, global const float* b, global float* c, int n) {
  local float left[16][16], right[16][16];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    left[y][x] = a[row * n + tile + x];
    right[y][x] = b[(tile + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void matmul_in_memory(global const float* a, global const float* b, global float* c, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  c[row * n + column] = 0;
  for (int k = 0; k < n; k++) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

kernel void matvec_rows(global const float* a, global const float* x, global float* y, int n) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * x[k];
  y[row] = sum;
}

kernel void matvec_columns(global const float* a, global const float* x, global float* y, int n) {
  int column = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[k * get_global_size(0) + column] * x[k];
  y[column] = sum;
}

kernel void syrk(global const double* a, global double* c, int n, int m) {
  int j = get_global_id(0), i = get_global_id(1);
  if (j > i) return;
  double sum = 0;
  for (int k = 0; k < m; k++) sum += a[i * m + k] * a[j * m + k];
  c[i * n + j] = sum;
}

kernel void transpose_naive(global const float* in, global float* out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  out[x * n + y] = in[y * n + x];
}

kernel void transpose_unpadded(global const float* in, global float* out, int n) {
  local float tile[32][32];
  int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  for (int j = 0; j < 32; j += 8) tile[y + j][x] = in[(top + y + j) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = 0; j < 32; j += 8) out[(left + y + j) * n + top + x] = tile[x][y + j];
}

kernel void spmv_ell(global const int* columns, global const float* values, global const float* x, global float* y,
                     int width) {
  int row = get_global_id(0), rows = get_global_size(0);
  float sum = 0;
  for (int k = 0; k < width; k++) sum += values[k * rows + row] * x[columns[k * rows + row]];
  y[row] = sum;
}

kernel void reduce_interleaved(global const float* in, global float* out, local float* sums) {
  int t = get_local_id(0);
  sums[t] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < get_local_size(0); step *= 2) {
    if (t % (2 * step) == 0) sums[t] += sums[t + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) out[get_group_id(0)] = sums[0];
}

kernel void reduce_sequential(global const float* in, global float* out, local float* sums) {
  int t = get_local_id(0);
  sums[t] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {
    if (t < step) sums[t] += sums[t + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) out[get_group_id(0)] = sums[0];
}

kernel void dot_strided(global const float4* a, global const float4* b, global float* out, int n) {
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += dot(a[i], b[i]);
  out[get_global_id(0)] = sum;
}

kernel void scan_doubling(global const int* in, global int* out) {
  local int sums[2][256];
  int t = get_local_id(0), side = 0;
  sums[0][t] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < 256; step *= 2) {
    sums[1 - side][t] = sums[side][t] + (t >= step ? sums[side][t - step] : 0);
    side = 1 - side;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sums[side][t];
}

kernel void scan_rows(global const float* in, global float* out, int n) {
  int row = get_global_id(0);
  float sum = 0;
  for (int i = 0; i < n; i++) out[row * n + i] = sum += in[row * n + i];
}

kernel void bitonic_local(global const uint* in, global uint* out) {
  local uint keys[256];
  uint t = get_local_id(0);
  keys[t] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint size = 2; size <= 256; size <<= 1)
    for (uint step = size >> 1; step > 0; step >>= 1) {
      uint other = t ^ step;
      if (other > t) {
        uint a = keys[t], b = keys[other];
        if ((a > b) == ((t & size) == 0)) { keys[t] = b; keys[other] = a; }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  out[get_global_id(0)] = keys[t];
}

kernel void rank_sort(global const float* in, global float* out, int n) {
  int i = get_global_id(0), rank = 0;
  float own = in[i];
  for (int j = 0; j < n; j++) rank += in[j] < own || (in[j] == own && j < i);
  out[rank] = own;
}

kernel void insertion_sort(global const float* in, global float* out) {
  int i = get_global_id(0), n = get_global_size(0);
  float keys[24];
  for (int k = 0; k < 24; k++) {
    float key = in[k * n + i];
    int j = k;
    for (; j > 0 && keys[j - 1] > key; j--) keys[j] = keys[j - 1];
    keys[j] = key;
  }
  out[i] = keys[12];
}

kernel void binary_search(global const int* sorted, global const int* keys, global int* out, int n) {
  int key = keys[get_global_id(0)], low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1; else high = middle;
  }
  out[get_global_id(0)] = low;
}

kernel void histogram_global(global const uchar* in, global uint* bins) { atomic_inc(bins + in[get_global_id(0)]); }

kernel void histogram_local(global const uchar* in, global uint* bins, int n) {
  local uint own[256];
  own[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(own + in[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(bins + get_local_id(0), own[get_local_id(0)]);
}

kernel void fft_radix2(global const float2* in, global float2* out, int span) {
  int i = get_global_id(0), k = i & (span - 1);
  float angle = -M_PI_F * k / span, c = cos(angle), s = sin(angle);
  float2 a = in[i], b = in[i + get_global_size(0)];
  b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
  out[2 * i - k] = a + b;
  out[2 * i - k + span] = a - b;
}

kernel void floyd_step(global const int* in, global int* out, int n, int k) {
  int j = get_global_id(0), i = get_global_id(1);
  out[i * n + j] = min(in[i * n + j], in[i * n + k] + in[k * n + j]);
}

kernel void kmeans_assign(global const float* points, global const float* centres, global int* out, int clusters,
                          int features) {
  int i = get_global_id(0), best = 0;
  float least = INFINITY;
  for (int c = 0; c < clusters; c++) {
    float sum = 0;
    for (int f = 0; f < features; f++) {
      float d = points[f * get_global_size(0) + i] - centres[c * features + f];
      sum += d * d;
    }
    if (sum < least) { least = sum; best = c; }
  }
  out[i] = best;
}
