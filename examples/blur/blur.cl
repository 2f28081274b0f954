// Each work-item takes the mean of the square of pixels around its own.
kernel void blur(global const uchar4 *restrict sharp, global uchar4 *restrict soft, int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  int width = get_global_size(0), height = get_global_size(1), side = 2 * radius + 1;
  int4 sum = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++)
      sum += convert_int4(sharp[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)]);
  soft[y * width + x] = convert_uchar4(sum / (side * side));
}
