// Adds one to the first n elements. There are too few work-items!
kernel void increment(global int *x, uint n) {
  uint first = get_global_id(0);
  uint workers = get_global_size(0);
  if (first < n) {
    x[first] += 1;
  }
}
