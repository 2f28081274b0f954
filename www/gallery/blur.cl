#define TILE 16
#ifndef RADIUS
#define RADIUS 3
#endif
#define SPAN (TILE + 2 * RADIUS)

// A box blur. A work-group loads its tile with a border of RADIUS
// pixels, so each pixel is fetched about twice instead of 49 times.
__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void blur(global const float *in, global float *out) {
  local float patch[SPAN][SPAN];
  int x = get_local_id(0), y = get_local_id(1);
  int width = get_global_size(0), height = get_global_size(1);
  int left = (int)get_group_id(0) * TILE - RADIUS;
  int top = (int)get_group_id(1) * TILE - RADIUS;

  for (int j = y; j < SPAN; j += TILE)
    for (int i = x; i < SPAN; i += TILE)
      patch[j][i] = in[clamp(top + j, 0, height - 1) * width +
                       clamp(left + i, 0, width - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0.0f;
  for (int j = 0; j <= 2 * RADIUS; j++)
    for (int i = 0; i <= 2 * RADIUS; i++)
      sum += patch[y + j][x + i];
  out[get_global_id(1) * width + get_global_id(0)] =
      sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1));
}
