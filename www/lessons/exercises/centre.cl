#define GROUP 32

// Subtracts the first value of each work-group from all of its values.
kernel void centre(global int *data, uint n) {
  local int row[GROUP];
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  row[me] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = row[me] - row[0];
}
