#pragma OPENCL EXTENSION cl_khr_subgroups : enable

// The lanes of a sub-group add up their values with no local memory
// and no barrier. How many lanes that is depends on the device.
kernel void subgroups(global uint *sizes, global uint *running) {
  size_t i = get_global_id(0);
  sizes[i] = sub_group_reduce_add(1u);
  running[i] = sub_group_scan_inclusive_add(1u);
}
