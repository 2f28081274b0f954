kernel void blur(global const uchar4 *in, global uchar4 *out, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  uint4 sum = 0;
  for (int down = -1; down <= 1; down++)
    for (int across = -1; across <= 1; across++)
      sum += convert_uint4(in[clamp(y + down, 0, n - 1) * n + clamp(x + across, 0, n - 1)]);
  out[y * n + x] = convert_uchar4(sum / 9);
}
