kernel void add_up(global const uint *in, global uint *total) {
  uint i = get_global_id(0);
  uint lane = get_sub_group_local_id();
  uint sum = in[i];
  atomic_add(&total[0], sum);
}
