// Each lane brings a one, and all of a sub-group get their sum.
kernel void census(global uint *sums) {
  uint i = get_global_id(0);
#if defined(__NV_CL_C_VERSION) || defined(__APPLE__)
  sums[i] = 0; // These drivers have no sub-group functions.
#else
  sums[i] = sub_group_reduce_add(1u);
#endif
}
