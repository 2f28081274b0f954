// c = a·b. A group of BX × BY work-items computes TX × TY elements each, from tiles that are DEPTH deep.
__attribute__((reqd_work_group_size(BX, BY, 1)))
kernel void product(global const float *a, global const float *b, global float *c, uint n) {
  local float left[BY * TY][DEPTH + PAD], right[DEPTH][BX * TX];
  uint x = get_local_id(0), y = get_local_id(1), own = y * BX + x;
  uint column = get_group_id(0) * BX * TX, row = get_group_id(1) * BY * TY;
  float sum[TY][TX] = {{0}};
  for (uint start = 0; start < n; start += DEPTH) {
    for (uint i = own; i < BY * TY * DEPTH; i += BX * BY)
      left[i / DEPTH][i % DEPTH] = a[(row + i / DEPTH) * n + start + i % DEPTH];
    for (uint i = own; i < DEPTH * BX * TX; i += BX * BY)
      right[i / (BX * TX)][i % (BX * TX)] = b[(start + i / (BX * TX)) * n + column + i % (BX * TX)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < DEPTH; k++)
      for (uint j = 0; j < TY; j++)
        for (uint i = 0; i < TX; i++)
          sum[j][i] += left[y + j * BY][k] * right[k][x + i * BX];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint j = 0; j < TY; j++)
    for (uint i = 0; i < TX; i++)
      c[(row + y + j * BY) * n + column + x + i * BX] = sum[j][i];
}
