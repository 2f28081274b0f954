#define GROUP 128
#define BINS 8

// Counts how often each value below BINS occurs among the first n.
kernel void histogram(global const uint *in, global uint *bins, uint n) {
  local uint values[GROUP];
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  if (i < n) {
    atomic_add(&bins[in[i]], 1u);
  }
}
