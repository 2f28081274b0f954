// Each work-item keeps 4 × 4 results, and reads vectors with no local memory. `n` counts vectors.
kernel void product_of_vectors(global const float4 *a, global const float4 *b, global float4 *c, int n) {
  int column = get_global_id(0), row = 4 * get_global_id(1);
  float4 sum[4] = {0};
  for (int k = 0; k < n; k++) {
    float4 right[4];
    for (int i = 0; i < 4; i++) right[i] = b[(4 * k + i) * n + column];
    for (int j = 0; j < 4; j++) {
      float4 left = a[(row + j) * n + k];
      sum[j] += left.x * right[0] + left.y * right[1] + left.z * right[2] + left.w * right[3];
    }
  }
  for (int j = 0; j < 4; j++) c[(row + j) * n + column] = sum[j];
}
