#define GROUP 64
#define TILE 256 // A multiple of GROUP.

// For each value, counts the values that are smaller.
kernel void rank(global const float *in, global uint *out, uint n) {
  local float tile[TILE];
  uint i = get_global_id(0);
  float mine = in[i];
  uint smaller = 0;
  for (uint start = 0; start < n; start += TILE) {
    for (uint k = get_local_id(0); k < TILE; k += GROUP) {
      tile[k] = in[start + k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < TILE; k++) {
      if (tile[k] < mine) {
        smaller += 1;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[i] = smaller;
}
