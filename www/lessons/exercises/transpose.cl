#define TILE 16

// The input has height rows of width values, and the output the reverse.
kernel void flip(global const float *in, global float *out, uint width,
                 uint height) {
  local float tile[TILE][TILE];
  uint x = get_local_id(0);
  uint y = get_local_id(1);
  uint left = get_group_id(0) * TILE;
  uint top = get_group_id(1) * TILE;
  if (left + x < width && top + y < height) {
    out[(left + x) * height + top + y] = in[(top + y) * width + left + x];
  }
}
