#define TILE 16

// c = a * b, for matrices of n by n that are stored row by row.
kernel void product(global const float *a, global const float *b,
                    global float *c, uint n) {
  local float tile_a[TILE][TILE];
  local float tile_b[TILE][TILE];
  uint x = get_local_id(0);
  uint y = get_local_id(1);
  uint column = get_global_id(0);
  uint row = get_global_id(1);
  if (row < n && column < n) {
    float sum = 0.0f;
    for (uint k = 0; k < n; k++) {
      sum += a[row * n + k] * b[k * n + column];
    }
    c[row * n + column] = sum;
  }
}
