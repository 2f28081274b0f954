#define TILE 32
#define ROWS 8
#ifndef PAD
#define PAD 0 // With 1, a column falls into different banks.
#endif

// Transposes an n×n matrix. The turn happens in local memory,
// so that global memory is both read and written along rows.
__attribute__((reqd_work_group_size(TILE, ROWS, 1)))
kernel void transpose(global const float *in, global float *out,
                      uint n) {
  local float tile[TILE][TILE + PAD];
  uint x = get_local_id(0);
  uint left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

  for (uint y = get_local_id(1); y < TILE; y += ROWS)
    tile[y][x] = in[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint y = get_local_id(1); y < TILE; y += ROWS)
    out[(left + y) * n + top + x] = tile[x][y];
}
