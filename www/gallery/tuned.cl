#ifndef TILE
#define TILE 16
#endif
#ifndef ROWS
#define ROWS 1
#endif

// c = a·b for n×n matrices, n a multiple of TILE. A group
// computes a tile of c, and each work-item ROWS of its elements.
__attribute__((reqd_work_group_size(TILE, TILE / ROWS, 1)))
kernel void product(global const float *a, global const float *b,
                    global float *c, uint n) {
  local float tile_a[TILE][TILE];
  local float tile_b[TILE][TILE];
  uint x = get_local_id(0), y = get_local_id(1) * ROWS;
  uint column = get_global_id(0), row = get_global_id(1) * ROWS;

  float sum[ROWS] = {0.0f};
  for (uint start = 0; start < n; start += TILE) {
    for (uint i = 0; i < ROWS; i++) {
      tile_a[y + i][x] = a[(row + i) * n + start + x];
      tile_b[y + i][x] = b[(start + y + i) * n + column];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < TILE; k++) {
      float right = tile_b[k][x];
      for (uint i = 0; i < ROWS; i++)
        sum[i] += tile_a[y + i][k] * right;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint i = 0; i < ROWS; i++)
    c[(row + i) * n + column] = sum[i];
}
