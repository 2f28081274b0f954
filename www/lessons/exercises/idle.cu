#define GROUP 256

// Takes the first n values through a polynomial, whose terms are given.
__global__ void polynomial(float *data, const float *terms,
                           unsigned count, unsigned n) {
  unsigned group = blockIdx.x;
  if (threadIdx.x == 0) {
    for (unsigned i = group * GROUP; i < min(n, (group + 1) * GROUP); i++) {
      float sum = 0.0f;
      for (unsigned k = 0; k < count; k++) {
        sum = sum * data[i] + terms[k];
      }
      data[i] = sum;
    }
  }
}
