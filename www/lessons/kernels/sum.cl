#define GROUP 16

kernel void sum(global const int *in, global int *total) {
  local int partial[GROUP];
  uint me = get_local_id(0);
  partial[me] = in[me];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint busy = GROUP / 2; busy > 0; busy /= 2) {
    if (me < busy) {
      partial[me] += partial[me + busy];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (me == 0) {
    total[0] = partial[0];
  }
}
