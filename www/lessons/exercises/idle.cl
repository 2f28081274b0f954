#define GROUP 256

// Takes the first n values through a polynomial, whose terms are given.
kernel void polynomial(global float *data, global const float *terms,
                       uint count, uint n) {
  uint group = get_group_id(0);
  if (get_local_id(0) == 0) {
    for (uint i = group * GROUP; i < min(n, (group + 1) * GROUP); i++) {
      float sum = 0.0f;
      for (uint k = 0; k < count; k++) {
        sum = sum * data[i] + terms[k];
      }
      data[i] = sum;
    }
  }
}
