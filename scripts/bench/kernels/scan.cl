kernel void scan(global const uint *in, global uint *out) {
  local uint sums[256];
  uint lid = get_local_id(0), sum = in[get_global_id(0)];
  for (uint step = 1; step < get_local_size(0); step *= 2) {
    sums[lid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid >= step) sum += sums[lid - step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum;
}
