#ifndef BLOCK
#define BLOCK 8
#endif

// c = a·b for n×n matrices. Each work-item keeps BLOCK×BLOCK sums in
// registers: fewer loads for each product, but fewer waves fit at once.
kernel void blocked(global const float *a, global const float *b,
                    global float *c, uint n) {
  uint column = get_global_id(0) * BLOCK, row = get_global_id(1) * BLOCK;
  if (column >= n || row >= n)
    return;

  float sum[BLOCK][BLOCK] = {{0.0f}};
  for (uint k = 0; k < n; k++) {
    #pragma unroll
    for (uint i = 0; i < BLOCK; i++) {
      float left = a[(row + i) * n + k];
      #pragma unroll
      for (uint j = 0; j < BLOCK; j++)
        sum[i][j] += left * b[k * n + column + j];
    }
  }

  #pragma unroll
  for (uint i = 0; i < BLOCK; i++) {
    #pragma unroll
    for (uint j = 0; j < BLOCK; j++)
      c[(row + i) * n + column + j] = sum[i][j];
  }
}
