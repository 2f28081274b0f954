// Adds to each of the first n values its neighbours, where it has them.
kernel void smoothen(global int *data, global int *out, uint n) {
  uint i = get_global_id(0);
  if (i < n) {
    if (i > 0) {
      data[i] += data[i - 1];
    }
    if (i + 1 < n) {
      data[i] += data[i + 1];
    }
    out[i] = data[i];
  }
}
