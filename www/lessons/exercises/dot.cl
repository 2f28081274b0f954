#define GROUP 64

// Adds a[i] * b[i] to total[0], for each i below n.
kernel void dot_product(global const int *a, global const int *b,
                        global int *total, uint n) {
  local int partial[GROUP];
  uint me = get_local_id(0);
  uint workers = get_global_size(0);
  for (uint i = get_global_id(0); i < n; i += workers) {
    atomic_add(&total[0], a[i] * b[i]);
  }
}
