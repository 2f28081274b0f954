// Every thread adds one to the count.
__global__ void tally(unsigned *count) {
  unsigned seen = count[0];
  count[0] = seen + 1;
}
