// The right output. It suits any range, and is not meant to be fast.
kernel void reference(global float *data, global const float *terms,
                      uint count, uint n) {
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
    float sum = 0.0f, power = 1.0f;
    for (uint k = count; k-- > 0; power *= data[i])
      sum += terms[k] * power;
    data[i] = sum;
  }
}
