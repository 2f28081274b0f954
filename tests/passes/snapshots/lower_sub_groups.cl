kernel void k(global int *out, int n) {
  out[0] = sub_group_reduce_add(get_sub_group_id());
}
