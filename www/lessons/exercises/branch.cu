#define GROUP 64
#define ROUNDS 16

// Stirs the elements at even indices one way, and the others another.
__global__ void stir(unsigned *data) {
  unsigned first = blockIdx.x * GROUP;
  unsigned me = threadIdx.x;
  unsigned i = first + me;
  unsigned x = data[i];
  if (i % 2 == 0) {
    for (unsigned k = 0; k < ROUNDS; k++) {
      x = (x * 5 + 1) % 1009;
    }
  } else {
    for (unsigned k = 0; k < ROUNDS; k++) {
      x = (x * x + k) % 997;
    }
  }
  data[i] = x;
}
