// The right output. It suits any range, and is not meant to be fast.
kernel void reference(global const float *a, global const float *b,
                      global float *c, uint n) {
  uint workers = get_global_size(0) * get_global_size(1);
  uint me = get_global_id(1) * get_global_size(0) + get_global_id(0);
  for (uint i = me; i < n * n; i += workers) {
    float sum = 0.0f;
    for (uint k = 0; k < n; k++)
      sum += a[i - i % n + k] * b[k * n + i % n];
    c[i] = sum;
  }
}
