kernel void sum(global const int *in, global int *total) {
  local int partial[16];
  uint me = get_local_id(0);
  partial[me] = in[me];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint busy = 8; busy > 0; busy /= 2) {
    if (me < busy)
      partial[me] += partial[me + busy];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (me == 0)
    *total = partial[0];
}
