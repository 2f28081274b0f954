#define TILE 32
#define ROWS 8
#define PAD 0

// Transposes a matrix whose side n is a multiple of TILE.
kernel void transpose(global const float *in, global float *out, uint n) {
  local float tile[TILE][TILE + PAD];
  uint x = get_local_id(0);
  uint left = get_group_id(0) * TILE;
  uint top = get_group_id(1) * TILE;
  for (uint y = get_local_id(1); y < TILE; y += ROWS) {
    tile[y][x] = in[(top + y) * n + left + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint y = get_local_id(1); y < TILE; y += ROWS) {
    out[(left + y) * n + top + x] = tile[x][y];
  }
}
