kernel void transpose(global const float *in, global float *out, uint n) {
  local float tile[32][33];
  uint x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  for (uint row = 0; row < 32; row += 8) tile[y + row][x] = in[(top + y + row) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint row = 0; row < 32; row += 8) out[(left + y + row) * n + top + x] = tile[x][y + row];
}
