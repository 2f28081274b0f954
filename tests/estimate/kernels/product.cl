// A tiled matrix product. Each work-item has 4 by 4 results, and each group of 16 by 16 stages its tiles.
#define T 4
#define K 16

void add_products(float sum[T][T], local const float *a, local const float *b) {
  for (int r = 0; r < T; r++)
    for (int c = 0; c < T; c++) sum[r][c] += a[r * 16 * K] * b[c * 16];
}

kernel void product(global const float *a, global const float *b, global float *out, int n) {
  local float as[64 * K], bs[K * 64];
  int x = get_local_id(0), y = get_local_id(1), row = get_group_id(1) * 64 + y, column = get_group_id(0) * 64 + x;
  float sum[T][T] = {0};
  for (int t = 0; t < n; t += K) {
    for (int i = 0; i < T; i++) {
      as[(y + 16 * i) * K + x] = a[(row + 16 * i) * n + t + x];
      bs[y * 64 + x + 16 * i] = b[(t + y) * n + column + 16 * i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < K; k++) add_products(sum, as + y * K + k, bs + k * 64 + x);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int r = 0; r < T; r++)
    for (int c = 0; c < T; c++) out[(row + 16 * r) * n + column + 16 * c] = sum[r][c];
}
