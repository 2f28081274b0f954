#define GROUP 128

// out[group] is the sum of that work-group's values.
kernel void sum(global const int *in, global int *out) {
  local int partial[GROUP];
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  partial[me] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint gap = 1; gap < GROUP; gap *= 2) {
    uint at = 2 * gap * me;
    if (at < GROUP) {
      partial[at] += partial[at + gap];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (me == 0) {
    out[get_group_id(0)] = partial[0];
  }
}
