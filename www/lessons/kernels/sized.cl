// Reverses each work-group's values, whatever its size.
kernel void turn(global float *data, local float *row) {
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  row[me] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = row[get_local_size(0) - 1 - me];
}
