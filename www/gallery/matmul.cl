#ifndef TILE
#define TILE 16
#endif

// c = a·b for n×n matrices, n a multiple of TILE. A work-group
// fetches a tile of each input once, and reads it TILE times.
__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matmul(global const float *a, global const float *b,
                   global float *c, uint n) {
  local float tile_a[TILE][TILE];
  local float tile_b[TILE][TILE];
  uint x = get_local_id(0), y = get_local_id(1);
  uint column = get_global_id(0), row = get_global_id(1);

  float sum = 0.0f;
  for (uint start = 0; start < n; start += TILE) {
    tile_a[y][x] = a[row * n + start + x];
    tile_b[y][x] = b[(start + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < TILE; k++)
      sum += tile_a[y][k] * tile_b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}
