#define EACH 32

// Adds up all of the input, which has EACH values for each work-item.
kernel void sums(global const int *in, global int *total) {
  uint me = get_global_id(0);
  uint workers = get_global_size(0);
  int sum = 0;
  for (uint turn = 0; turn < EACH; turn++) {
    sum += in[me * EACH + turn];
  }
  atomic_add(&total[0], sum);
}
