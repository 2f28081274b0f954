// Every work-item adds one to the count.
kernel void tally(global uint *count) {
  uint seen = count[0];
  count[0] = seen + 1;
}
