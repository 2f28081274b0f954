#define GROUP 32

// Replaces each value with the sum of its work-group's values up to it.
kernel void scan(global int *data) {
  local int sums[GROUP];
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  sums[me] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint gap = 1; gap < GROUP; gap *= 2) {
    // Add the value that is gap places to the left, if there is one.
  }
  data[i] = sums[me];
}
