#define BINS 64

// Counts the sums of pairs of bytes. Each work-group counts in local
// memory, where atomics are cheap, and adds its totals once at the end.
kernel void histogram(global const uchar2 *pairs, global uint *counts) {
  local uint mine[BINS];
  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    mine[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  uchar2 pair = pairs[get_global_id(0)];
  atomic_inc(&mine[(pair.x + pair.y) * BINS / 512]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    atomic_add(&counts[bin], mine[bin]);
}
