#define SWAP 0

// c = a * b, for matrices of n by n that are stored row by row.
kernel void product(global const float *a, global const float *b,
                    global float *c, uint n) {
  uint row = get_global_id(0);
  uint column = get_global_id(1);
  if (SWAP == 1) {
    row = get_global_id(1);
    column = get_global_id(0);
  }
  float sum = 0.0f;
  for (uint k = 0; k < n; k++) {
    sum += a[row * n + k] * b[k * n + column];
  }
  c[row * n + column] = sum;
}
