// Numbers each pixel of a picture after its work-group.
kernel void tiles(global uint *pixels, uint width) {
  uint x = get_global_id(0);
  uint y = get_global_id(1);
  uint group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  pixels[y * width + x] = group;
}
