// Each kernel's name ends in the sub-group size that ocloc 22.43 gives it on Xe-LP.
#define KERNEL(name) kernel void name(global float *p, global const int *counts, int n)
#define SUMS(count) float sums[count] = {0}; int i = get_global_id(0); \
  for (int j = 0; j < n; j++) _Pragma("unroll") for (int s = 0; s < count; s++) sums[s] = sums[s] * p[i + j] + s; \
  _Pragma("unroll") for (int s = 0; s < count; s++) p[i + s * n] = sums[s];

KERNEL(few_values_32) { SUMS(8) }
KERNEL(more_values_16) { SUMS(28) }
KERNEL(many_values_8) { SUMS(80) }

KERNEL(strided_loop_32) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) p[i] *= 2;
}

KERNEL(long_counter_16) {
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) p[i] *= 2;
}

KERNEL(own_count_16) {
  int i = get_global_id(0);
  for (int j = 0; j < counts[i]; j++) p[i] *= p[j];
}

KERNEL(search_16) {
  int i = get_global_id(0), j = 0;
  for (; j < n; j++)
    if (p[j] > p[i]) break;
  p[i] = j;
}

KERNEL(shuffle_16) { p[get_global_id(0)] = intel_sub_group_shuffle(p[get_global_id(0)], n); }

__attribute__((reqd_work_group_size(4, 4, 1))) KERNEL(small_group_16) { p[get_global_id(0)] = M_PI; }
__attribute__((reqd_work_group_size(8, 1, 1))) KERNEL(tiny_group_8) { p[get_global_id(0)] = DBL_EPSILON; }
