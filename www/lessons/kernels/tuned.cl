#define GROUP 8
#define BLOCK 1
#define TILE (GROUP * BLOCK)

// A work-group makes a TILE by TILE piece of c, and each of its
// work-items BLOCK by BLOCK of those elements, GROUP apart.
kernel void product(global const float *a, global const float *b,
                    global float *c, uint n) {
  local float tile_a[TILE][GROUP];
  local float tile_b[GROUP][TILE];
  uint x = get_local_id(0);
  uint y = get_local_id(1);
  uint left = get_group_id(0) * TILE;
  uint top = get_group_id(1) * TILE;
  float sum[BLOCK][BLOCK] = {{0.0f}};

  for (uint start = 0; start < n; start += GROUP) {
    for (uint i = 0; i < TILE; i += GROUP) {
      tile_a[y + i][x] = a[(top + y + i) * n + start + x];
      tile_b[y][x + i] = b[(start + y) * n + left + x + i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < GROUP; k++) {
      for (uint i = 0; i < BLOCK; i++) {
        for (uint j = 0; j < BLOCK; j++) {
          sum[i][j] += tile_a[y + i * GROUP][k] * tile_b[k][x + j * GROUP];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (uint i = 0; i < BLOCK; i++) {
    for (uint j = 0; j < BLOCK; j++) {
      uint row = top + y + i * GROUP;
      uint column = left + x + j * GROUP;
      c[row * n + column] = sum[i][j];
    }
  }
}
