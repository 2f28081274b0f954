kernel void reduce(global const float *in, global float *sums, uint n) {
  local float partial[256];
  uint lid = get_local_id(0);
  float sum = 0;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
  partial[lid] = sum;
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < step) partial[lid] += partial[lid + step];
  }
  if (lid == 0) sums[get_group_id(0)] = partial[0];
}
