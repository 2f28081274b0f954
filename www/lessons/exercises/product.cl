// c = a * b, for matrices of n by n that are stored row by row.
kernel void product(global const float *a, global const float *b,
                    global float *c, uint n) {
  // Work out one element of c. Which should be its row?
  uint x = get_global_id(0);
  uint y = get_global_id(1);
}
