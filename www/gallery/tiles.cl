// Paints the NDRange itself: a shade per work-group, a gradient
// within each. Change the local size and run again.
kernel void tiles(global uchar4 *pixels) {
  size_t x = get_global_id(0), y = get_global_id(1);
  float across = (float)get_local_id(0) / get_local_size(0);
  float down = (float)get_local_id(1) / get_local_size(1);
  bool odd = (get_group_id(0) + get_group_id(1)) % 2;

  float4 colour = (float4)(across, down, odd ? 0.9f : 0.4f, 1.0f);
  pixels[y * get_global_size(0) + x] = convert_uchar4_sat(255.0f * colour);
}
