// Each work-group adds up its share of `in`, halving the
// number of busy work-items at every step.
kernel void reduce(global const float *in,
                   global float *sums,
                   local float *partial) {
  uint me = get_local_id(0);
  partial[me] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint live = get_local_size(0); live > 1;) {
    uint kept = (live + 1) / 2;
    if (me + kept < live)
      partial[me] += partial[me + kept];
    barrier(CLK_LOCAL_MEM_FENCE);
    live = kept;
  }

  if (me == 0)
    sums[get_group_id(0)] = partial[0];
}
