kernel void matmul(global const float *a, global const float *b, global float *c, uint n) {
  local float rows[16][16], columns[16][16];
  uint x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (uint start = 0; start < n; start += 16) {
    rows[y][x] = a[row * n + start + x];
    columns[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) sum += rows[y][k] * columns[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}
