#define GROUP 8
#define BLOCK 4
#define TILE (GROUP * BLOCK)

// A work-group makes a TILE by TILE piece of c, and each of its
// work-items BLOCK by BLOCK of those elements, GROUP apart.
// The side n is a multiple of TILE.
kernel void product(global const float *a, global const float *b,
                    global float *c, uint n) {
  uint x = get_local_id(0);
  uint y = get_local_id(1);
  uint left = get_group_id(0) * TILE;
  uint top = get_group_id(1) * TILE;
  for (uint i = 0; i < BLOCK; i++) {
    for (uint j = 0; j < BLOCK; j++) {
      uint row = top + y + i * GROUP;
      uint column = left + x + j * GROUP;
      float sum = 0.0f;
      for (uint k = 0; k < n; k++) {
        sum += a[row * n + k] * b[k * n + column];
      }
      c[row * n + column] = sum;
    }
  }
}
