kernel void repeat(global int *data) {
  local int first[32];
  uint me = get_local_id(0);
  if (me < 32) {
    first[me] = data[me];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  data[me] = first[me % 32];
}
